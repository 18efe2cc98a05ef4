package dev.broadsheet.protocol.frame;

/** The first byte of each entry in a frame's body, after the entry's four-byte length. */
final class Entry {
  static final int TABLE = 'T';
  static final int BEGIN = 'B';
  static final int INSERT = 'I';
  static final int UPDATE = 'U';
  static final int UPDATE_WITH_BEFORE = 'K';
  static final int DELETE = 'D';
  static final int DISCARD = 'E';
  static final int TRUNCATE = 'X';
  static final int COMMIT = 'C';
  static final int DESCRIBE = 'L';
  static final int ALL_DESCRIBED = 'R';
  static final int ANNOUNCEMENT = 'A';
  static final int OBJECT = 'O';
  static final int OBJECT_ORDER = 'P';

  private Entry() {}
}
