package dev.broadsheet.apply.sink.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.Messages.TimePrecision;
import dev.broadsheet.sqlserver.type.SqlType;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL Server's side is held to the tables of types in Debezium's manual. */
class DebeziumTableTest {
  private static final TableName NAME = new TableName("dbo", "Order Lines");
  private static final DebeziumSender.Definitions DEFINED =
      new DebeziumSender.Definitions(Map.of(), Map.of(NAME.toString(), List.of("b", "a")));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bit | t | boolean | | true
          tinyint | 255 | int16 | | 255
          bigint | -9007199254740993 | int64 | | -9007199254740993
          real | 1.5 | float | | 1.5
          money | 12.5000 | bytes | org.apache.kafka.connect.data.Decimal | "AehI"
          decimal(5,2) | -1.00 | bytes | org.apache.kafka.connect.data.Decimal | "nA=="
          xml | <a/> | string | io.debezium.data.Xml | "<a/>"
          date | 1969-12-31 | int32 | io.debezium.time.Date | -1
          time(3) | 00:00:01.002 | int32 | io.debezium.time.Time | 1002
          time(6) | 00:00:01.000002 | int64 | io.debezium.time.MicroTime | 1000002
          time(7) | 00:00:01.0000002 | int64 | io.debezium.time.NanoTime | 1000000200
          smalldatetime | 1970-01-01 00:01:00 | int64 | io.debezium.time.Timestamp | 60000
          datetime | 1970-01-01 00:00:01.003 | int64 | io.debezium.time.Timestamp | 1003
          datetime2(6) | 1970-01-01 00:00:01.000003 | int64 | io.debezium.time.MicroTimestamp | 1000003
          datetime2(7) | 1970-01-01 00:00:01.0000003 | int64 | io.debezium.time.NanoTimestamp | 1000000300
          """)
  void typesOfSqlServer(String declaration, String text, String type, String logical, String json)
      throws IOException {
    JsonNode key = new ObjectMapper().readTree(table(declaration).key(row(text)));

    assertThat(key.at("/schema/fields/1/type").asText()).isEqualTo(type);
    assertThat(key.at("/schema/fields/1/name").textValue()).isEqualTo(logical);
    assertThat(key.at("/payload/a")).hasToString(json);
  }

  @Test
  void keyHasItsOwnOrderAndTheTopicHasTheDatabase() {
    assertThat(table("int").topic()).isEqualTo("shop.db.dbo.Order_Lines");
    assertThat(table("int").keyHeader(row("7"))).asString(UTF_8).isEqualTo("{\"b\":1,\"a\":7}");
  }

  @Test
  void timeThatNanosecondsCannotCountIsRefusedRatherThanWrapped() {
    assertThatThrownBy(() -> table("datetime2(7)").key(row("9999-12-31 23:59:59.9999999")))
        .hasMessageContaining("does not fit Debezium's type")
        .hasMessageContaining("timePrecision: IsoString");
  }

  @ParameterizedTest
  @CsvSource({
    "datetime2(7), 9999-12-31 23:59:59.9999999, IsoTimestamp, 9999-12-31T23:59:59.9999999Z",
    "datetime2(7), 0001-01-01 00:00:00, IsoTimestamp, 0001-01-01T00:00:00Z",
    "date, 1969-12-31, IsoDate, 1969-12-31Z",
    "time(7), 00:00:01.0000002, IsoTime, 00:00:01.0000002Z"
  })
  void isoStringsHoldEveryYearAndDigit(String declaration, String text, String logical, String iso)
      throws IOException {
    JsonNode key =
        new ObjectMapper()
            .readTree(
                table(declaration, List.of(0, 1), null, TimePrecision.IsoString).key(row(text)));

    assertThat(key.at("/schema/fields/1/name").asText()).isEqualTo("io.debezium.time." + logical);
    assertThat(key.at("/payload/a").asText()).isEqualTo(iso);
  }

  @ParameterizedTest
  @CsvSource({"int", "varchar(9)"})
  void smallValueThatCdcLeavesOutIsNullAndSoIsAnUnknownOldOne(String declaration)
      throws IOException {
    JsonNode event =
        new ObjectMapper().readTree(updateThatLeavesOut(declaration, CaptureMethod.Cdc));

    assertThat(event.at("/payload/after")).hasToString("{\"a\":null,\"b\":1}");
    assertThat(event.at("/payload/before")).hasToString("{\"a\":null,\"b\":1}");
  }

  @ParameterizedTest
  @CsvSource({"varchar(max), Cdc", "ntext, Cdc", "varbinary(max), Log", "varchar(8000), Log"})
  void largeValueThatIsLeftOutIsSentNeitherAsAPlaceholderNorAsNull(
      String declaration, CaptureMethod method) {
    assertThatThrownBy(() -> updateThatLeavesOut(declaration, method))
        .hasMessageContaining("is left out of the log");
  }

  private static byte[] updateThatLeavesOut(String declaration, CaptureMethod method) {
    Row row = new Row(new byte[][] {Row.UNCHANGED, {'1'}});
    return table(declaration, List.of(1), method, TimePrecision.Adaptive)
        .envelope(
            "u",
            row,
            row,
            new DebeziumTable.Occasion(new Position("07"), Instant.EPOCH, Instant.EPOCH, Map.of()));
  }

  private static Row row(String value) {
    return new Row(new byte[][] {value.getBytes(UTF_8), {'1'}});
  }

  private static DebeziumTable table(String declaration) {
    return table(declaration, List.of(0, 1), null, TimePrecision.Adaptive);
  }

  private static DebeziumTable table(
      String declaration, List<Integer> key, CaptureMethod method, TimePrecision times) {
    List<Column> columns =
        List.of(
            new Column("a", SqlType.parse(declaration).columnType()),
            new Column("b", SqlType.parse("int").columnType()));
    return new DebeziumTable(
        new Table("sqlserver", NAME, columns, key, List.of(), List.of()),
        method,
        new Messages("shop", null, Messages.Format.Debezium, "db", times),
        NAME,
        DEFINED);
  }
}
