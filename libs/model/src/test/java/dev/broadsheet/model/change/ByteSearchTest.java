package dev.broadsheet.model.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteSearchTest {
  @Test
  void everyByteIsJudgedAtEveryPlace() {
    for (int value = 0; value < 256; value++) {
      for (int at = 0; at < 19; at++) {
        byte[] bytes = new byte[19];
        Arrays.fill(bytes, (byte) 'a');
        bytes[at] = (byte) value;
        assertFindsWhatALoopDoes(bytes, 0);
      }
    }
  }

  @Test
  void neighboursDoNotMisleadIt() {
    Random random = new Random(1);
    int[] edges = {0, 0x1F, 0x20, 0x21, 0x5B, 0x5C, 0x5D, 0x7F, 0x80, 0x9F, 0xA0, 0xDC, 0xFF};
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = new byte[random.nextInt(30)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) (random.nextInt(3) == 0 ? edges[random.nextInt(edges.length)] : ' ');
      }
      assertFindsWhatALoopDoes(bytes, random.nextInt(bytes.length + 1));
    }
  }

  private static void assertFindsWhatALoopDoes(byte[] bytes, int from) {
    assertThat(ByteSearch.nonAscii(bytes, from)).isEqualTo(first(bytes, from, it -> it > 0x7F));
    assertThat(ByteSearch.controlOrBackslash(bytes, from))
        .isEqualTo(first(bytes, from, it -> it < ' ' || it == '\\'));
  }

  private static int first(byte[] bytes, int from, IntPredicate wanted) {
    return IntStream.range(from, bytes.length)
        .filter(at -> wanted.test(bytes[at] & 0xFF))
        .findFirst()
        .orElse(bytes.length);
  }
}
