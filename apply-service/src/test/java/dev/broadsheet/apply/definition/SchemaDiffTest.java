package dev.broadsheet.apply.definition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.subscriber.ExistingSchema;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The publisher's ids begin with p, and the subscriber's with s. */
class SchemaDiffTest {
  private static final Element TABLE =
      Element.of(Element.Kind.TABLE, "table p", new TableName("x", "t"), "");
  private static final Element OWN_TABLE =
      Element.of(Element.Kind.TABLE, "table s", new TableName("x", "t"), "");

  private final List<Element> wanted = new ArrayList<>(List.of(TABLE));
  private final List<Element> existing = new ArrayList<>(List.of(OWN_TABLE));
  private final List<Link> links = new ArrayList<>(List.of(new Link(TABLE, OWN_TABLE)));

  private final Set<String> elsewhere = new HashSet<>();

  @Test
  void domainThatPassesToAnotherTableLosesOnlyTheRulesWhichThatLacks() {
    Element source = Element.of(Element.Kind.TYPE, "type p", new TableName("x", "small"), "int");
    Element own = Element.of(Element.Kind.TYPE, "type s", new TableName("x", "small"), "int");
    links.add(new Link(source, own));
    existing.add(own);
    for (String rule : List.of("low", "even")) {
      existing.add(own.member(Element.Kind.RULE, "check s" + rule, rule, "CHECK"));
      links.add(
          new Link(
              source.member(Element.Kind.RULE, "check p" + rule, rule, "CHECK"),
              existing.get(existing.size() - 1)));
    }
    elsewhere.addAll(List.of("type s", "check seven"));

    assertThat(steps()).containsExactly("DROP low");
  }

  @Test
  void unchangedIndexNeedsNoStep() {
    wanted.add(carry("1", "by_v", "(v)"));
    assertThat(steps()).isEmpty();
  }

  @Test
  void indexWithTheSameIdIsRenamed() {
    carry("1", "by_v", "(v)");
    wanted.add(index(TABLE, "p1", "on_v", "(v)"));
    assertThat(steps()).containsExactly("RENAME on_v");
  }

  @Test
  void rebuiltIndexIsNotBuiltAgain() {
    carry("1", "by_v", "(v)");
    wanted.add(index(TABLE, "p2", "by_v", "(v)"));
    assertThat(steps()).isEmpty();
  }

  @Test
  void replacedIndexIsDroppedBeforeItsSuccessorIsMade() {
    carry("1", "by_v", "(v)");
    wanted.add(index(TABLE, "p2", "by_v", "(v DESC)"));
    assertThat(steps()).startsWith("DROP by_v").endsWith("CREATE by_v");
  }

  @Test
  void indexThatTheUserAddedStays() {
    carry("1", "by_v", "(v)");
    existing.add(index(OWN_TABLE, "s2", "mine", "(v DESC)"));
    assertThat(steps()).containsExactly("DROP by_v");
  }

  @Test
  void indexThatTheUserDroppedIsNotPutBack() {
    Element index = index(TABLE, "p1", "by_v", "(v)");
    wanted.add(index);
    links.add(new Link(index, null));
    assertThat(steps()).isEmpty();
  }

  @Test
  void usersIndexKeepsANameThatThePublisherComesToUse() {
    existing.add(index(OWN_TABLE, "s1", "by_v", "(v DESC)"));
    wanted.add(index(TABLE, "p1", "by_v", "(v)"));
    assertThat(steps()).isEmpty();
  }

  @Test
  void indexThatCouldNotBeMadeDoesNotTakeOneWhoseNameBeginsAlike() {
    wanted.add(index(TABLE, "p1", "by_v", "UNIQUE (f(v))"));
    wanted.add(index(TABLE, "p2", "by_v_too", "(v)"));
    existing.add(index(OWN_TABLE, "s2", "by_v_too", "(v)"));
    assertThat(steps("index s2")).containsExactly("CREATE by_v");
  }

  /** Returns the publisher's. */
  private Element carry(String id, String name, String body) {
    Link link =
        new Link(index(TABLE, "p" + id, name, body), index(OWN_TABLE, "s" + id, name, body));
    links.add(link);
    existing.add(link.own());
    return link.source();
  }

  private static Element index(Element table, String id, String name, String body) {
    return table.member(Element.Kind.INDEX, "index " + id, name, body).on(List.of("v"));
  }

  private List<String> steps(String... fresh) {
    Matching matching =
        new Matching(
            links,
            wanted,
            existing,
            new Matching.Context(List.of(), Set.of(fresh), Set.of(), any -> false, true));
    return new SchemaDiff(
            wanted,
            new ExistingSchema(existing, Map.of(), Set.of(), ""),
            matching,
            any -> false,
            elsewhere::contains)
        .steps().stream().map(it -> it.step().action() + " " + it.step().element().name()).toList();
  }
}
