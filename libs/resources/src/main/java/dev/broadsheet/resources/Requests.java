package dev.broadsheet.resources;

import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The values of a resource's one-off annotations. Each is acted on once for each new value. */
public record Requests(
    @Nullable String reinitialize,
    @Nullable String validate,
    @Nullable String repair,
    @Nullable String skip,
    @Nullable String retry,
    @Nullable String sync) {
  public static final String REINITIALIZE = Api.GROUP + "/reinitialize";
  public static final String VALIDATE = Api.GROUP + "/validate";
  public static final String REPAIR = Api.GROUP + "/repair";
  public static final String SKIP = Api.GROUP + "/skip";
  public static final String RETRY = Api.GROUP + "/retry";
  public static final String SYNC = Api.GROUP + "/sync";
  public static final List<String> NAMES =
      List.of(REINITIALIZE, VALIDATE, REPAIR, SKIP, RETRY, SYNC);
  public static final Requests NONE = new Requests(null, null, null, null, null, null);

  private static final int LONGEST = 2000;

  /**
   * A Subscription's. Throws {@link IllegalArgumentException} for a value that cannot be acted on.
   */
  public static Requests of(Map<String, String> annotations) {
    return of(annotations, CommandName::parseAll);
  }

  /** The same for a Publication, which skips rows rather than commands. */
  public static Requests ofPublication(Map<String, String> annotations) {
    return of(annotations, SkippedRows::parse);
  }

  private static Requests of(Map<String, String> annotations, Function<String, Object> skips) {
    for (String name : NAMES) {
      String value = annotations.get(name);
      if (value != null && (value.isBlank() || value.length() > LONGEST)) {
        throw new IllegalArgumentException(
            name + " must have from 1 to " + LONGEST + " characters");
      }
      if (value != null && !name.equals(RETRY) && !name.equals(SYNC)) {
        Fields.<Object>parsed(value, name.equals(SKIP) ? skips : Requests::table, name);
      }
    }
    return new Requests(
        annotations.get(REINITIALIZE),
        annotations.get(VALIDATE),
        annotations.get(REPAIR),
        annotations.get(SKIP),
        annotations.get(RETRY),
        annotations.get(SYNC));
  }

  /**
   * The table that a value is limited to. Whatever may have been meant as a table is taken for one,
   * so that a slip never reloads them all.
   */
  public static Optional<TableName> table(String value) {
    int at = value.lastIndexOf('@');
    if (at < 0 && (!value.contains(".") || Character.isDigit(value.charAt(0)))) {
      return Optional.empty();
    }
    return Optional.of(
        TableName.parse(at < 0 ? value : value.substring(0, at))
            .orElseThrow(
                () ->
                    new IllegalArgumentException("must name its table as SCHEMA.TABLE@ANYTHING")));
  }

  public List<CommandName> skipped() {
    return skip == null ? List.of() : CommandName.parseAll(skip);
  }

  /** What a Publication's skip names. */
  public SkippedRows skippedRows() {
    return skip == null ? SkippedRows.NONE : SkippedRows.parse(skip);
  }
}
