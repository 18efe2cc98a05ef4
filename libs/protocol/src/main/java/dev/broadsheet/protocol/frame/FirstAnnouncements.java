package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.Optional;

/** Reads the announcements that the first release stored, as the layout of no table. */
public final class FirstAnnouncements {
  public static final TableName NAME = new TableName("broadsheet", "announcement");

  private FirstAnnouncements() {}

  /** Empty for a real table's layout. */
  public static Optional<Announcement> in(Table layout) {
    return layout.engine().equals("broadsheet") && layout.name().equals(NAME)
        ? Optional.of(Announcement.parse(layout.version().capturePeriod()))
        : Optional.empty();
  }
}
