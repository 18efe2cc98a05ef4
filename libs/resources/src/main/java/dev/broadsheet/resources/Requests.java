package dev.broadsheet.resources;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.table.TableName;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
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

  /** Says who has made the latest request, and which: a name, a space, and its {@link #label}. */
  public static final String REQUESTED_BY = Api.GROUP + "/requested-by";

  public static final List<String> NAMES =
      List.of(REINITIALIZE, VALIDATE, REPAIR, SKIP, RETRY, SYNC);
  public static final Requests NONE = new Requests(null, null, null, null, null, null);

  public static final int LONGEST = 2000;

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

  /** Such as {@code repair}, for the name of an annotation. */
  public static String verb(String annotation) {
    return annotation.substring(annotation.indexOf('/') + 1);
  }

  /**
   * Stands for one request in {@link #REQUESTED_BY}. An edit of the spec goes by its generation.
   */
  public static String label(String verb, Object value) {
    return verb
        + "="
        + UUID.nameUUIDFromBytes(value.toString().getBytes(UTF_8)).toString().substring(0, 8);
  }

  /** The values that there are, by their annotations' names. */
  public Map<String, String> values() {
    List<@Nullable String> all = Arrays.asList(reinitialize, validate, repair, skip, retry, sync);
    Map<String, String> present = new LinkedHashMap<>();
    for (int i = 0; i < all.size(); i++) {
      String value = all.get(i);
      if (value != null) {
        present.put(NAMES.get(i), value);
      }
    }
    return present;
  }

  /** Stands for all the values in a report, which must not quote a skipped row's key. */
  public UUID digest() {
    return UUID.nameUUIDFromBytes(values().toString().getBytes(UTF_8));
  }

  public List<CommandName> skipped() {
    return skip == null ? List.of() : CommandName.parseAll(skip);
  }

  /** What a Publication's skip names. */
  public SkippedRows skippedRows() {
    return skip == null ? SkippedRows.NONE : SkippedRows.parse(skip);
  }
}
