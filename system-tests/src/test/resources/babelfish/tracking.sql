-- Change Tracking. Babelfish cannot parse its syntax, so Rewriter turns that into calls of
-- what is here. Triggers log each key that is touched, and a version is a commit's number.
-- Microsoft does not say in which spelling a key is reported. Here it is the last, which subscribers lack.

CREATE TABLE stand_in.tracked_db (db text PRIMARY KEY);
CREATE TABLE stand_in.tracked (db text, id int PRIMARY KEY, began bigint, oldest bigint);

CREATE VIEW sys.change_tracking_databases AS
SELECT sys.db_id(db::sys.nvarchar) AS database_id, 3 AS retention_period, 3 AS retention_period_units,
  1 AS is_auto_cleanup_on
FROM stand_in.tracked_db;

CREATE VIEW sys.change_tracking_tables AS
SELECT id AS object_id, began AS begin_version FROM stand_in.tracked JOIN pg_class ON oid = id WHERE db = stand_in.db();

GRANT SELECT ON sys.change_tracking_databases, sys.change_tracking_tables TO PUBLIC;

CREATE FUNCTION sys.tracked_version() RETURNS bigint STABLE SECURITY DEFINER
RETURN (SELECT coalesce((SELECT max(number) FROM stand_in.commit WHERE db = d.db), 0)
  FROM stand_in.tracked_db d WHERE db = stand_in.db());

CREATE FUNCTION sys.tracked_minimum(source int) RETURNS bigint STABLE SECURITY DEFINER
RETURN (SELECT oldest FROM stand_in.tracked WHERE id = source);

-- It stands in for a lock hint, which blocks nobody here. A tracked table's writers are held at their commits.
CREATE OR REPLACE FUNCTION sys.hold(name sys.nvarchar) RETURNS int
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  IF EXISTS (SELECT FROM stand_in.tracked WHERE id = stand_in.table_named(name)::int) THEN
    PERFORM stand_in.take_turn();
  ELSE
    EXECUTE format('LOCK TABLE %s IN SHARE MODE', stand_in.table_named(name));
  END IF;
  RETURN 1;
END $$;

-- It stands in for WRITETEXT, which is not tracked. The condition is in PostgreSQL's dialect.
CREATE OR REPLACE PROCEDURE sys.write_text(
  "@table" sys.nvarchar, "@column" sys.nvarchar, "@condition" sys.nvarchar, "@text" sys.nvarchar)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog SET session_replication_role = replica AS $$
BEGIN
  EXECUTE format('UPDATE %s SET %I = %L WHERE %s', stand_in.table_named("@table"), "@column", "@text", "@condition");
END $$;

CREATE OR REPLACE PROCEDURE sys.track_db("@on" int)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  DELETE FROM stand_in.tracked_db WHERE db = stand_in.db();
  INSERT INTO stand_in.tracked_db SELECT stand_in.db() WHERE "@on" = 1;
END $$;

-- Microsoft documents that TRUNCATE resets both versions. It is no tracked change.
CREATE FUNCTION stand_in.truncated() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  UPDATE stand_in.tracked SET began = sys.tracked_version(), oldest = sys.tracked_version() WHERE id = TG_RELID::int;
  RETURN NULL;
END $$;

CREATE OR REPLACE PROCEDURE sys.track("@table" sys.nvarchar, "@on" int)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
DECLARE
  source regclass := stand_in.table_named("@table");
  log text := 'keys_' || source::int;
  changes text := (SELECT format('%s.%I', relnamespace::regnamespace, relname || '#net') FROM pg_class WHERE oid = source);
  k record;
BEGIN
  IF "@on" = 0 THEN
    DELETE FROM stand_in.tracked WHERE id = source::int;
    EXECUTE format('DROP FUNCTION %s, stand_in.%I CASCADE; DROP TABLE stand_in.%2$I', changes, log);
    RETURN;
  END IF;
  SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ') AS declared,
    string_agg(quote_ident(attname), ', ') AS names,
    string_agg(format('OLD.%I', attname), ', ') AS before,
    string_agg(format('NEW.%I', attname), ', ') AS after
  INTO k
  FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
  WHERE indrelid = source AND indisprimary;

  EXECUTE format('CREATE TABLE stand_in.%I (tx_id bigint, delta int, %s); CREATE INDEX ON stand_in.%1$I (tx_id)',
    log, k.declared);
  PERFORM stand_in.watch(source, log, format($body$
    DECLARE
      moved boolean := TG_OP <> 'UPDATE' OR NOT record_image_eq(ROW(%2$s), ROW(%3$s));
    BEGIN
      IF TG_OP <> 'INSERT' THEN
        INSERT INTO stand_in.%1$I VALUES (txid_current(), -moved::int, %2$s);
      END IF;
      IF TG_OP <> 'DELETE' THEN
        INSERT INTO stand_in.%1$I VALUES (txid_current(), moved::int, %3$s);
      END IF;
      RETURN NULL;
    END$body$, log, k.before, k.after));
  EXECUTE format($sql$
    DROP FUNCTION IF EXISTS %1$s;
    CREATE FUNCTION %1$s(since bigint)
    RETURNS TABLE (sys_change_operation sys.nvarchar, sys_change_creation_version bigint, %2$s)
    LANGUAGE sql STABLE SECURITY DEFINER SET search_path = sys, pg_catalog AS %3$L$sql$, changes, k.declared, format($sql$
      SELECT DISTINCT ON (%3$s) CASE WHEN NOT EXISTS (SELECT FROM %1$s t WHERE (%3$s) = (%4$s)) THEN 'D'
          WHEN sum(delta) OVER key > 0 THEN 'I' ELSE 'U' END::sys.nvarchar,
        max(number) FILTER (WHERE delta > 0) OVER key, %3$s
      FROM stand_in.%2$I l JOIN stand_in.commit ON tx = tx_id
      WHERE db = stand_in.db() AND number > since WINDOW key AS (PARTITION BY %3$s)
      ORDER BY %3$s, number DESC, l.ctid DESC$sql$,
      source, log, k.names, replace(k.after, 'NEW.', 'l.')));
  EXECUTE format('CREATE OR REPLACE TRIGGER truncated AFTER TRUNCATE ON %s EXECUTE FUNCTION stand_in.truncated()', source);
  INSERT INTO stand_in.tracked VALUES (stand_in.db(), source::int, sys.tracked_version(), sys.tracked_version());
END $$;
