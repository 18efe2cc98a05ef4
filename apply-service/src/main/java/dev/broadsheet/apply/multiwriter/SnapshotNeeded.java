package dev.broadsheet.apply.multiwriter;

/** The commands cannot be applied until a new snapshot has been merged. */
final class SnapshotNeeded extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final NodeProgress.Need need;

  SnapshotNeeded(NodeProgress.Need need) {
    super(null, null, false, false);
    this.need = need;
  }

  NodeProgress.Need need() {
    return need;
  }
}
