package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.broadsheet.model.change.RowDifference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest comparison of a subscriber with its publisher. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Validation(
    @JsonPropertyDescription(
            "The value of the annotation that asked for it, or the time that it was scheduled for.")
        String request,
    @JsonPropertyDescription("After a repair, Match says that the rows were corrected.")
        Result result,
    @JsonPropertyDescription("The position at which the last table was compared.")
        @Nullable String position,
    @JsonPropertyDescription("When it ended.") @Nullable String finishedAt,
    @JsonPropertyDescription("The publisher's rows that were compared.") long comparedRows,
    @JsonPropertyDescription("Rows that are missing, extra or different.") long differingRows,
    @JsonPropertyDescription("Rows that a repair corrected.") long repairedRows,
    @JsonPropertyDescription("Up to 20 of the rows that differ, or were corrected.")
        List<Difference> sample,
    @JsonPropertyDescription("Why it failed, or what holds it up.") @Nullable String message) {
  public static final int SAMPLE = 20;

  /** How a comparison came out. */
  public enum Result {
    Running,
    Match,
    Mismatch,
    Failed
  }

  /** One row that differs. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Difference(
      @JsonPropertyDescription("By the publisher's name.") String table,
      @JsonPropertyDescription("What the subscriber's row is.") RowDifference kind,
      @JsonPropertyDescription("The row's key, where values are shown.") @Nullable String key) {}

  public static Validation started(String request) {
    return new Validation(request, Result.Running, null, null, 0, 0, 0, List.of(), null);
  }

  /** This with what was found in some more tables. */
  public Validation plus(
      @Nullable String at, long compared, long found, boolean corrected, List<Difference> some) {
    return new Validation(
        request,
        result,
        at,
        null,
        comparedRows + compared,
        differingRows + (corrected ? 0 : found),
        repairedRows + (corrected ? found : 0),
        Stream.concat(sample.stream(), some.stream()).limit(SAMPLE).toList(),
        null);
  }

  /** Takes why it failed, if it did. */
  public Validation ended(@Nullable String failure, Instant now) {
    Result outcome =
        failure != null ? Result.Failed : differingRows == 0 ? Result.Match : Result.Mismatch;
    return new Validation(
        request,
        outcome,
        position,
        now.truncatedTo(ChronoUnit.SECONDS).toString(),
        comparedRows,
        differingRows,
        repairedRows,
        sample,
        failure);
  }

  public Validation saying(String cause) {
    return new Validation(
        request,
        result,
        position,
        finishedAt,
        comparedRows,
        differingRows,
        repairedRows,
        sample,
        cause);
  }

  /** For readers who may not see users' data. */
  public Validation withoutKeys() {
    return new Validation(
        request,
        result,
        position,
        finishedAt,
        comparedRows,
        differingRows,
        repairedRows,
        sample.stream().map(it -> new Difference(it.table(), it.kind(), null)).toList(),
        message);
  }
}
