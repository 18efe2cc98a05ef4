package dev.broadsheet.model.change;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rows that a Publication's {@code broadsheet.dev/skip} leaves out.
 *
 * <p>A row is named by its table and its key's values, as {@code public.docs#7}, or by a digest of
 * them, as {@code public.docs#~5d41402abc4b2a76}. The digest is for keys that are long, and for
 * tables without a key.
 *
 * <p>A table's names are added to its capture period. So a subscriber sees when a name is taken
 * away, and resynchronises the table, which brings the row back.
 */
public record SkippedRows(Set<String> names) {
  public static final SkippedRows NONE = new SkippedRows(Set.of());

  private static final String ENCODED = "(?:[\\w-]|%[0-9A-F]{2})";
  private static final Pattern NAME =
      Pattern.compile(
          ENCODED + "++\\." + ENCODED + "++#(?:~[0-9a-f]{16}|(?:" + ENCODED + "|[./])++)");
  private static final String WITHOUT = " without ";
  private static final int LONGEST_KEY = 60;

  /** A longer value may not have been read, so a digest goes without it. */
  private static final int LONGEST_DIGESTED = 8 << 10;

  public SkippedRows {
    names = Collections.unmodifiableSet(new TreeSet<>(names));
  }

  /** Reads names with commas between them, or throws {@link IllegalArgumentException}. */
  public static SkippedRows parse(String text) {
    Set<String> names =
        Pattern.compile(",").splitAsStream(text).map(String::strip).collect(toSet());
    if (names.isEmpty() || !names.stream().allMatch(NAME.asMatchPredicate())) {
      throw new IllegalArgumentException(
          "must list rows as SCHEMA.TABLE#KEY, as the status gives them");
    }
    return new SkippedRows(names);
  }

  /** A row's name. Even a digest gives a short key away to whoever tries them all. */
  public static String name(Table table, Row row) {
    return prefix(table.name()) + plainKey(table, row).orElseGet(() -> digest(table, row));
  }

  /** Whether any is of a table. */
  public boolean concern(TableName table) {
    if (names.isEmpty()) {
      return false;
    }
    String prefix = prefix(table);
    return names.stream().anyMatch(it -> it.startsWith(prefix));
  }

  /**
   * Whether a row is one of them. A digest goes without long values, so of the rows that share such
   * a name only those are meant that could have stopped capture.
   */
  public boolean contains(Table table, Row row) {
    return concern(table.name())
        && names.contains(name(table, row))
        && (Arrays.stream(table.identity()).allMatch(column -> isDigested(row, column))
            || row.firstUnread() >= 0
            || row.weight() > RowLimit.LEAST);
  }

  /** A layout whose capture period has its table's names. */
  public Table mark(Table layout) {
    TableVersion version = layout.version();
    if (version.table().isEmpty() || !concern(layout.name())) {
      return layout;
    }
    String prefix = prefix(layout.name());
    String keys =
        names.stream()
            .filter(it -> it.startsWith(prefix))
            .map(it -> it.substring(prefix.length() - 1))
            .collect(joining(","));
    return layout.withVersion(version.withCapturePeriod(version.capturePeriod() + WITHOUT + keys));
  }

  /** Whether a capture period is an earlier one, but for more rows that it leaves out. */
  public static boolean continues(String was, String now) {
    List<String> before = Pattern.compile(WITHOUT).splitAsStream(was).toList();
    List<String> after = Pattern.compile(WITHOUT).splitAsStream(now).toList();
    return was.equals(now)
        || (after.size() == 2
            && after.get(0).equals(before.isEmpty() ? "" : before.get(0))
            && (before.size() < 2 || keys(after.get(1)).containsAll(keys(before.get(1)))));
  }

  /** A sentence for each table. They have no keys, which not every reader may see. */
  public List<String> notices() {
    return names.stream()
        .collect(groupingBy(it -> it.substring(0, it.indexOf('#')), TreeMap::new, counting()))
        .entrySet()
        .stream()
        .map(
            it ->
                "The Publication's broadsheet.dev/skip leaves out "
                    + (it.getValue() == 1 ? "a row" : it.getValue() + " rows")
                    + " of "
                    + it.getKey()
                    + ", which subscribers lack or have an old version of. To publish them again, run "
                    + Remedies.command(
                        "skip publication PUBLICATION --undo --table "
                            + Remedies.quoted(decode(it.getKey())))
                    + ".")
        .toList();
  }

  private static Set<String> keys(String listed) {
    return Pattern.compile(",").splitAsStream(listed).collect(toSet());
  }

  private static String prefix(TableName table) {
    return encode(table.schema()).replace(".", "%2E")
        + "."
        + encode(table.name()).replace(".", "%2E")
        + "#";
  }

  private static Optional<String> plainKey(Table table, Row row) {
    List<String> parts = new ArrayList<>();
    for (int column : table.key()) {
      byte[] value = row.get(column);
      boolean binary = table.columns().get(column).type().kind() == TypeKind.BINARY;
      if (value == null
          || value.length > LONGEST_KEY
          || row.isUnread(column)
          || !(binary || RowText.isUtf8(value))) {
        return Optional.empty();
      }
      parts.add(encode(RowText.value(table, row, column, LONGEST_KEY)));
    }
    return Optional.of(String.join("/", parts))
        .filter(it -> !it.isEmpty() && it.length() <= LONGEST_KEY);
  }

  private static String digest(Table table, Row row) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int column : table.identity()) {
      byte[] value = row.get(column);
      boolean digested = isDigested(row, column);
      String length = value == null ? "null" : digested ? Integer.toString(value.length) : "long";
      all.writeBytes((length + ":").getBytes(US_ASCII));
      if (value != null && digested) {
        all.writeBytes(value);
      }
    }
    UUID hash = UUID.nameUUIDFromBytes(all.toByteArray());
    return "~"
        + HexFormat.of()
            .toHexDigits(hash.getMostSignificantBits() ^ hash.getLeastSignificantBits());
  }

  private static boolean isDigested(Row row, int column) {
    byte[] value = row.get(column);
    return value == null || (value.length <= LONGEST_DIGESTED && !row.isUnread(column));
  }

  private static String encode(String text) {
    StringBuilder encoded = new StringBuilder();
    for (byte next : text.getBytes(UTF_8)) {
      boolean plain = next > 0 && (Character.isLetterOrDigit(next) || "_-.".indexOf(next) >= 0);
      encoded.append(
          plain
              ? Character.toString(next)
              : "%" + HexFormat.of().withUpperCase().toHexDigits(next));
    }
    return encoded.toString();
  }

  /** Takes the part of a name that stands for its table. */
  private static String decode(String table) {
    int dot = table.indexOf('.');
    return new TableName(unescape(table.substring(0, dot)), unescape(table.substring(dot + 1)))
        .toString();
  }

  private static String unescape(String name) {
    return Pattern.compile("(%\\p{XDigit}{2})+")
        .matcher(name)
        .replaceAll(
            it ->
                Matcher.quoteReplacement(
                    new String(HexFormat.of().parseHex(it.group().replace("%", "")), UTF_8)));
  }
}
