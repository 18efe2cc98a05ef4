package dev.broadsheet.postgres.value;

import dev.broadsheet.postgres.session.Currency;
import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;

/**
 * Converts between the amount that a {@code money} value stands for, which is what travels, and the
 * text that a session under the C locale has for it. 1500 yen travel as {@code $1,500.00}, and are
 * {@code $15.00} to such a session.
 */
final class Money {
  private Money() {}

  /**
   * An amount that a database cannot store. The message completes a sentence that starts with it.
   */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String why) {
      super(why, null, false, false);
    }
  }

  static String toAmount(String session, Currency currency) {
    return format(parse(session).scaleByPowerOfTen(Currency.SESSION_DIGITS - currency.digits()));
  }

  static String toSession(String amount, Currency currency) {
    try {
      long coins = parse(amount).scaleByPowerOfTen(currency.digits()).longValueExact();
      return format(BigDecimal.valueOf(coins, Currency.SESSION_DIGITS));
    } catch (ArithmeticException e) {
      throw new Unfit(
          "has an amount that money cannot hold under the subscriber's lc_monetary, "
              + currency.locale()
              + ", which has "
              + currency.digits()
              + " digits after the point");
    }
  }

  private static BigDecimal parse(String text) {
    return new BigDecimal(text.replace("$", "").replace(",", ""));
  }

  private static String format(BigDecimal amount) {
    return new DecimalFormat("$#,##0.00########", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(amount);
  }
}
