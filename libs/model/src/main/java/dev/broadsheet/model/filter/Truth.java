package dev.broadsheet.model.filter;

/** SQL's three values. Only TRUE selects a row. */
public enum Truth {
  FALSE,
  UNKNOWN,
  TRUE;

  public static Truth of(boolean value) {
    return value ? TRUE : FALSE;
  }

  public Truth not() {
    return this == UNKNOWN ? this : of(this == FALSE);
  }
}
