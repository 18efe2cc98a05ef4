package dev.broadsheet.cli.migrate;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** An agent job's schedule, as cron has it. */
final class Frequency {
  static final int ON_DEMAND = 2;
  static final int DAILY = 4;
  static final int CONTINUOUS = 64;

  private static final int WEEKLY = 8;
  private static final int MONTHLY = 16;
  private static final int SECONDS = 2;
  private static final int MINUTES = 4;
  private static final int HOURS = 8;
  private static final int END_OF_DAY = 235_959;

  private final Options job;
  private final long type;
  private final boolean often;

  /**
   * Takes the type that the procedure has by default, and whether it then runs every five minutes
   * rather than once.
   */
  Frequency(Options job, int otherwise, boolean often) {
    this.often = often;
    this.job = job;
    this.type = job.number("frequency_type", otherwise);
    job.ignore(
        "frequency_interval frequency_relative_interval frequency_recurrence_factor frequency_subday frequency_subday_interval active_start_time_of_day active_end_time_of_day");
    job.ignore("active_start_date active_end_date=0 active_end_date=99991231");
    String today = LocalDate.now(ZoneOffset.UTC).format(DateTimeFormatter.BASIC_ISO_DATE);
    if (job.known("active_start_date")
        .filter(it -> it.matches("\\d{8}") && it.compareTo(today) > 0)
        .isPresent()) {
      job.note(
          "active_start_date",
          "lies ahead, and is not carried over. Apply the resource on that day.");
    }
  }

  boolean isContinuous() {
    return type == CONTINUOUS;
  }

  /** Empty if it does not recur, or if cron cannot say when; the latter is reported. */
  Optional<String> cron() {
    if (type <= ON_DEMAND || isContinuous()) {
      return Optional.empty();
    }
    Optional<String> cron = times().flatMap(times -> days().map(days -> times + " " + days));
    job.note(
        "frequency_type",
        cron.isPresent()
            ? "became a schedule in UTC. Add timeZone for the server's own."
            : "and its kin make a schedule that cron cannot express. Write one yourself.");
    return cron;
  }

  private Optional<String> days() {
    long interval = job.number("frequency_interval", 1);
    long factor = Math.max(1, job.number("frequency_recurrence_factor", 1));
    if (type == DAILY && interval <= 1) {
      return Optional.of("* * *");
    }
    if (type == WEEKLY && factor == 1 && interval > 0 && interval < 128) {
      return Optional.of(
          IntStream.range(0, 7)
              .filter(day -> ((interval >> day) & 1) == 1)
              .mapToObj(Integer::toString)
              .collect(joining(",", "* * ", "")));
    }
    return type == MONTHLY && factor == 1 && interval > 0 && interval <= 31
        ? Optional.of(interval + " * *")
        : Optional.empty();
  }

  /** Cron has one list of minutes for all its hours, so the times of a day must be such a grid. */
  private Optional<String> times() {
    long unit = job.number("frequency_subday", often ? MINUTES : 1);
    long count =
        Math.max(1, Math.min(job.number("frequency_subday_interval", often ? 5 : 1), 86_400));
    long step =
        unit == HOURS
            ? 60 * count
            : unit == MINUTES ? count : unit == SECONDS ? (count + 59) / 60 : 24 * 60;
    long end = job.number("active_end_time_of_day", END_OF_DAY);
    long first = minuteOfDay(job.number("active_start_time_of_day", 0));
    long last = Math.min(minuteOfDay(end == 0 ? END_OF_DAY : end), 24 * 60 - 1);
    List<Long> times =
        LongStream.iterate(first, it -> it <= last, it -> it + step).boxed().toList();
    List<Long> minutes = times.stream().map(it -> it % 60).distinct().sorted().toList();
    List<Long> hours = times.stream().map(it -> it / 60).distinct().toList();
    return times.isEmpty() || times.size() != minutes.size() * hours.size()
        ? Optional.empty()
        : Optional.of(field(minutes, 60) + " " + field(hours, 24));
  }

  private static long minuteOfDay(long hhmmss) {
    return hhmmss / 10_000 * 60 + hhmmss / 100 % 100;
  }

  private static String field(List<Long> values, int all) {
    int step = all / values.size();
    boolean even =
        values.size() > 1
            && all % values.size() == 0
            && IntStream.range(0, values.size()).allMatch(i -> values.get(i) == (long) i * step);
    return even
        ? (step == 1 ? "*" : "*/" + step)
        : values.stream().map(String::valueOf).collect(joining(","));
  }
}
