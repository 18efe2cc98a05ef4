-- CDC's procedures and tables. Triggers write a log for each instance, and a scan moves committed
-- transactions from it to the change table. While the job runs, each commit scans.

CREATE FUNCTION stand_in.lsn(number bigint) RETURNS sys.bbf_binary IMMUTABLE
RETURN ('\x0000'::bytea || int8send(number))::sys.bbf_varbinary::sys.binary(10);

CREATE FUNCTION stand_in.cdc_schema() RETURNS text STABLE RETURN quote_ident(stand_in.db() || '_cdc');

CREATE FUNCTION stand_in.mask(changed boolean[]) RETURNS sys.bbf_varbinary
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  size int := (cardinality(changed) + 7) / 8;
  mask bytea := decode(repeat('00', size), 'hex');
BEGIN
  FOR n IN 0 .. cardinality(changed) - 1 LOOP
    mask := set_bit(mask, (size - 1 - n / 8) * 8 + n % 8, changed[n + 1]::int);
  END LOOP;
  RETURN mask::sys.bbf_varbinary;
END $$;

CREATE FUNCTION stand_in.scan() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  done record;
  instance record;
BEGIN
  PERFORM stand_in.take_turn();
  FOR done IN WITH taken AS (UPDATE stand_in.commit SET scanned = true
    WHERE db = stand_in.db() AND NOT scanned AND number IS NOT NULL RETURNING *)
    SELECT * FROM taken ORDER BY number
  LOOP
    FOR instance IN EXECUTE format('SELECT move FROM %s.change_tables', stand_in.cdc_schema()) LOOP
      EXECUTE instance.move USING done.tx, stand_in.lsn(done.number);
    END LOOP;
    EXECUTE format('INSERT INTO %s.lsn_time_mapping VALUES ($1, $2)', stand_in.cdc_schema())
      USING stand_in.lsn(done.number), done.at;
  END LOOP;
END $$;

-- The inserts of a deferred update follow all its deletes. Only a lone one keeps its delete's place.
CREATE FUNCTION stand_in.place_inserts() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  EXECUTE format($sql$UPDATE stand_in.%I SET command = nextval('stand_in.clock'),
    place = CASE (SELECT count(*) FROM stand_in.%1$I WHERE command IS NULL)
      WHEN 1 THEN place ELSE nextval('stand_in.clock') END
    WHERE command IS NULL$sql$, TG_NAME);
  RETURN NULL;
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_enable_db() LANGUAGE pltsql AS $$
BEGIN
  EXEC('CREATE SCHEMA cdc')
  EXEC sys.create_cdc_tables
END $$;

CREATE OR REPLACE PROCEDURE sys.create_cdc_tables()
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  EXECUTE format($sql$
    CREATE TABLE %1$s.change_tables (object_id int, source_object_id int,
      capture_instance sys.nvarchar(128) UNIQUE, start_lsn sys.binary(10), move text);
    CREATE TABLE %1$s.captured_columns (
      object_id int, column_id int, column_name sys.nvarchar(128), column_ordinal int);
    CREATE TABLE %1$s.lsn_time_mapping (start_lsn sys.binary(10) PRIMARY KEY, tran_end_time sys.datetime);
    CREATE TABLE %1$s.ddl_history (source_object_id int, ddl_command sys.nvarchar, ddl_lsn sys.binary(10));
    GRANT ALL ON ALL TABLES IN SCHEMA %1$s TO PUBLIC$sql$, stand_in.cdc_schema());
  INSERT INTO stand_in.cdc (db, jobs, running) VALUES (stand_in.db(), true, true);
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_disable_db() LANGUAGE pltsql AS $$
BEGIN
  EXEC sys.drop_cdc_tables
  EXEC('DROP SCHEMA cdc')
END $$;

CREATE OR REPLACE PROCEDURE sys.drop_cdc_tables()
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  DELETE FROM stand_in.cdc WHERE db = stand_in.db();
  EXECUTE format('DROP TABLE %1$s.change_tables, %1$s.captured_columns, %1$s.lsn_time_mapping,'
    ' %1$s.ddl_history', stand_in.cdc_schema());
END $$;

-- Babelfish cannot choose among overloads. A procedure with this default goes with the schema.
CREATE FUNCTION stand_in.omitted() RETURNS int RETURN NULL::int;
DROP PROCEDURE IF EXISTS sys.sp_cdc_enable_table, sys.sp_cdc_add_job;

CREATE FUNCTION stand_in.is_listed(name text, list text) RETURNS boolean
RETURN list IS NULL OR strpos(lower(',' || list || ',' COLLATE "C"), lower(',[' || name || '],' COLLATE "C")) > 0;

CREATE PROCEDURE sys.sp_cdc_enable_table(
  "@source_schema" sys.nvarchar, "@source_name" sys.nvarchar, "@role_name" sys.nvarchar,
  "@capture_instance" sys.nvarchar, "@supports_net_changes" int = 0, "@allow_partition_switch" int = 1,
  "@captured_column_list" sys.nvarchar = stand_in.omitted()::text::sys.nvarchar)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
DECLARE
  source regclass := stand_in.table_named(
    quote_ident("@source_schema"::text) || '.' || CASE WHEN strpos("@source_name"::text COLLATE "C", ']') > 0
      THEN quote_ident("@source_name"::text) ELSE '[' || "@source_name"::text || ']' END);
  changes text := stand_in.cdc_schema() || '.' || quote_ident(lower("@capture_instance"::text) || '_ct');
  log text := stand_in.db() || '_' || "@capture_instance"::text;
  c record;
BEGIN
  SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ') AS declared,
    string_agg(quote_ident(attname), ', ') AS names,
    string_agg(CASE WHEN computed THEN 'NULL' ELSE format('NEW.%I', attname) END, ', ') AS inserted,
    string_agg(CASE WHEN computed OR legacy THEN 'NULL' ELSE format('OLD.%I', attname) END, ', ') AS deleted,
    string_agg(CASE WHEN computed OR legacy THEN 'NULL'
      ELSE format('CASE WHEN %L OR %s THEN OLD.%I END', NOT large, differs, attname) END, ', ') AS before,
    string_agg(differs, ', ') AS changed,
    coalesce(string_agg(differs, ' OR ') FILTER (WHERE keyed), 'false') AS deferred
  INTO c
  FROM (SELECT a.*, attgenerated <> '' AS computed, typname IN ('text', 'ntext', 'image') AS legacy,
      typname = 'xml' OR (typname IN ('varchar', 'nvarchar', 'varbinary') AND atttypmod < 0) AS large,
      format('NOT record_image_eq(ROW(OLD.%I), ROW(NEW.%1$I))', attname) AS differs,
      EXISTS (SELECT FROM pg_index WHERE indrelid = source AND indisunique AND attnum = ANY (indkey)) AS keyed
    FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = source AND attnum > 0 AND NOT attisdropped
      AND stand_in.is_listed(attname::text COLLATE "default", "@captured_column_list"::text COLLATE "default")
    ORDER BY attnum) columns;
  c.declared := regexp_replace(c.declared, 'sys\.("timestamp"|rowversion)', 'sys.binary(8)');

  EXECUTE format($sql$
    CREATE TABLE %1$s ("__$start_lsn" sys.binary(10), "__$seqval" sys.binary(10), "__$operation" int,
      "__$update_mask" sys.varbinary(128), %2$s, "__$command_id" int);
    -- T-SQL sorts NULL first, and only such an index gives its order.
    CREATE UNIQUE INDEX ON %1$s ("__$start_lsn" NULLS FIRST, "__$command_id" NULLS FIRST,
      "__$seqval" NULLS FIRST, "__$operation" NULLS FIRST);
    GRANT ALL ON %1$s TO PUBLIC;
    CREATE UNLOGGED TABLE stand_in.%3$I (
      tx_id bigint, command bigint, place bigint, operation_id int, update_mask sys.varbinary(128), %2$s);
    CREATE INDEX ON stand_in.%3$I (tx_id);
    CREATE INDEX ON stand_in.%3$I (tx_id) WHERE command IS NULL$sql$, changes, c.declared, log);
  PERFORM stand_in.watch(source, log || '_row', format($body$
    DECLARE
      here bigint := nextval('stand_in.clock');
      split boolean := TG_OP = 'UPDATE' AND (%2$s);
      mask sys.bbf_varbinary := stand_in.mask(ARRAY[%3$s]);
    BEGIN
      IF TG_OP = 'UPDATE' AND NOT split THEN
        INSERT INTO stand_in.%1$I VALUES (txid_current(), here, here, 3, mask, %4$s);
        INSERT INTO stand_in.%1$I VALUES (txid_current(), here, here, 4, mask, %5$s);
      END IF;
      IF TG_OP = 'DELETE' OR split THEN
        INSERT INTO stand_in.%1$I VALUES (txid_current(), here, here, 1, NULL, %6$s);
      END IF;
      IF TG_OP = 'INSERT' OR split THEN
        INSERT INTO stand_in.%1$I VALUES (txid_current(), CASE WHEN NOT split THEN here END, here, 2, NULL, %5$s);
      END IF;
      RETURN NULL;
    END$body$, log, c.deferred, c.changed, c.before, c.inserted, c.deleted));
  EXECUTE format('CREATE TRIGGER %I AFTER UPDATE ON %s EXECUTE FUNCTION stand_in.place_inserts()', log, source);

  EXECUTE format('INSERT INTO %s.change_tables VALUES ($1, $2, $3, $4, $5)', stand_in.cdc_schema())
    USING changes::regclass::int, source::int, "@capture_instance", stand_in.lsn(nextval('stand_in.clock')),
      format('WITH moved AS (DELETE FROM stand_in.%I WHERE tx_id = $1 RETURNING *) INSERT INTO %s'
        ' SELECT $2, stand_in.lsn(place), operation_id, update_mask, %s, command FROM moved', log, changes, c.names);
  EXECUTE format('INSERT INTO %s.captured_columns SELECT $1, attnum, attname::text, rank() OVER (ORDER BY attnum)'
    ' FROM pg_attribute WHERE attrelid = $2 AND attnum > 0 AND NOT attisdropped'
    ' AND stand_in.is_listed(attname::text COLLATE "default", $3 COLLATE "default")', stand_in.cdc_schema())
    USING changes::regclass::int, source, "@captured_column_list"::text;
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_disable_table(
  "@source_schema" sys.nvarchar, "@source_name" sys.nvarchar, "@capture_instance" sys.nvarchar)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
DECLARE
  log text := stand_in.db() || '_' || "@capture_instance"::text;
  gone record;
BEGIN
  EXECUTE format('DELETE FROM %s.change_tables WHERE capture_instance::text = $1 RETURNING *', stand_in.cdc_schema())
    INTO STRICT gone USING "@capture_instance"::text;
  EXECUTE format('DROP TRIGGER IF EXISTS %I ON %s; DROP FUNCTION stand_in.%I CASCADE',
    log, gone.source_object_id::regclass, log || '_row');
  -- A commit that is scanning still writes to them.
  PERFORM stand_in.take_turn();
  EXECUTE format('DROP TABLE stand_in.%I, %s', log, gone.object_id::regclass);
END $$;

-- A table takes its capture instances with it.
CREATE FUNCTION stand_in.drop_instances() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
DECLARE
  source record;
  gone record;
BEGIN
  FOR source IN SELECT objid, left(schema_name, -4) AS db FROM pg_event_trigger_dropped_objects()
    WHERE object_type = 'table' AND right(schema_name, 4) = '_dbo'
  LOOP
    CONTINUE WHEN to_regclass(format('%I.change_tables', source.db || '_cdc')) IS NULL;
    FOR gone IN EXECUTE format('DELETE FROM %I.change_tables WHERE source_object_id = $1 RETURNING object_id',
      source.db || '_cdc') USING source.objid::int
    LOOP
      PERFORM stand_in.take_turn();
      EXECUTE format('DROP TABLE IF EXISTS %s', gone.object_id::regclass);
    END LOOP;
  END LOOP;
END $$;

CREATE EVENT TRIGGER drop_instances ON sql_drop WHEN TAG IN ('DROP TABLE') EXECUTE FUNCTION stand_in.drop_instances();

CREATE OR REPLACE PROCEDURE sys.sp_cdc_cleanup_change_table(
  "@capture_instance" sys.nvarchar, "@low_water_mark" sys.bbf_binary, "@threshold" int = 5000)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = sys, pg_catalog AS $$
DECLARE
  changes regclass;
BEGIN
  EXECUTE format('UPDATE %s.change_tables SET start_lsn = $2 WHERE capture_instance = $1 RETURNING object_id',
    stand_in.cdc_schema()) INTO STRICT changes USING "@capture_instance", "@low_water_mark";
  EXECUTE format('DELETE FROM %s WHERE "__$start_lsn" < $1', changes) USING "@low_water_mark";
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_scan("@maxtrans" int = 500, "@maxscans" int = 10, "@continuous" int = 0)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  -- The first session to scan keeps that role, and for any other nothing happens.
  IF pg_try_advisory_lock(22903, hashtext(stand_in.db())) THEN
    PERFORM stand_in.scan();
  END IF;
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_stop_job()
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  UPDATE stand_in.cdc SET running = false WHERE db = stand_in.db();
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_start_job()
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  UPDATE stand_in.cdc SET running = jobs WHERE db = stand_in.db();
  PERFORM stand_in.scan();
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_drop_job("@job_type" sys.nvarchar)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  UPDATE stand_in.cdc SET jobs = false, running = false WHERE db = stand_in.db();
END $$;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_change_job(
  "@job_type" sys.nvarchar, "@maxtrans" int, "@maxscans" int, "@pollinginterval" int)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  UPDATE stand_in.cdc SET maxtrans = "@maxtrans", maxscans = "@maxscans", pollinginterval = "@pollinginterval"
  WHERE db = stand_in.db();
END $$;

CREATE PROCEDURE sys.sp_cdc_add_job("@job_type" sys.nvarchar,
  "@maxtrans" int = stand_in.omitted(), "@maxscans" int = 10, "@pollinginterval" int = 5)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
  CALL sys.sp_cdc_change_job("@job_type", coalesce("@maxtrans", 500), "@maxscans", "@pollinginterval");
  UPDATE stand_in.cdc SET jobs = true, running = true WHERE db = stand_in.db();
  PERFORM stand_in.scan();
END $$;

CREATE VIEW sys.cdc_jobs AS
SELECT job_type::sys.nvarchar(20), retention, maxtrans, maxscans, pollinginterval
FROM stand_in.cdc, (VALUES ('capture', 0), ('cleanup', 4320)) AS job (job_type, retention)
WHERE db = stand_in.db() AND (jobs OR job_type = 'cleanup');
GRANT SELECT ON sys.cdc_jobs TO PUBLIC;

CREATE OR REPLACE PROCEDURE sys.sp_cdc_help_jobs() LANGUAGE pltsql AS $$
BEGIN
  SELECT * FROM sys.cdc_jobs
END $$;
