package dev.broadsheet.system.harness;

/** What a test may need, and some servers or capture methods lack. */
public enum Capability {
  /** Each change is captured, where a method with net changes keeps only the last. */
  EVERY_CHANGE,
  KEYLESS_TABLES,
  /** One statement can move primary keys onto one another. */
  SHIFTING_KEYS,
  /** A published column can be dropped, or given another type. */
  ALTERED_COLUMNS,
  /** A column that exists can be made NOT NULL. */
  ADDED_NOT_NULL,
  RENAMED_COLUMNS,
  RENAMED_TABLES,
  DROPPED_TABLES,
  /** The catalog lists sequences. */
  LISTED_SEQUENCES,
  /** The catalog has the names that indexes were given. */
  INDEX_NAMES,
  /** A snapshot waits for the open transactions that write to its tables. */
  TABLE_LOCKS,
  /** How much log is kept can be measured. */
  TRANSACTION_LOG,
  /** Times keep their seventh digit. */
  SEVENTH_DIGIT,
  /** Text may hold NUL, and half of a surrogate pair. */
  ANY_CODE_UNIT,
  CLR_TYPES,
  /** A sql_variant knows its base type's size and collation. */
  VARIANT_PROPERTIES,
  /** Constraints can be switched off, or marked NOT FOR REPLICATION. */
  EXEMPT_CONSTRAINTS,
  TEMPORAL_TABLES,
  /** Masks, row-level security, and rights on the catalog. */
  SECURITY,
  PARTITION_SWITCH,
  BACKUP,
  SERVER_OPTIONS,
  /** A name may have 128 characters. */
  LONG_NAMES
}
