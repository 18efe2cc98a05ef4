package dev.broadsheet.engine.subscriber;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change to a subscriber's schema.
 *
 * @param element as it is to be; for a drop, as it is
 * @param own as the subscriber has it; null for one that is to be created
 * @param owner as the subscriber has it; null for one that stands alone
 * @param related for a new type or table, its members. For a new label, the one that it goes
 *     before. For a step on a column, that column and what the subscription has made on it
 */
public record SchemaStep(
    Action action,
    Element element,
    @Nullable Element own,
    @Nullable Element owner,
    List<Element> related) {

  /** What is done. */
  public enum Action {
    CREATE,
    /** Gives it another body. A column's values may be lost, if they cannot be converted. */
    ALTER,
    /** Gives it another name or schema. */
    RENAME,
    /** A partition is only detached. */
    DROP
  }

  public static SchemaStep create(Element element, @Nullable Element owner) {
    return new SchemaStep(Action.CREATE, element, null, owner, List.of());
  }

  public static SchemaStep drop(Element own, @Nullable Element owner) {
    return new SchemaStep(Action.DROP, own, own, owner, List.of());
  }

  public static SchemaStep rename(Element own, TableName to, @Nullable Element owner) {
    return new SchemaStep(Action.RENAME, own.named(to), own, owner, List.of());
  }

  public SchemaStep with(List<Element> others) {
    return new SchemaStep(action, element, own, owner, others);
  }

  public Element.Kind kind() {
    return element.kind();
  }

  /** The element as the subscriber has it. It must have one. */
  public Element existing() {
    return requireNonNull(own);
  }

  /** It must have an owner. */
  public TableName ownerName() {
    return requireNonNull(owner).qualifiedName();
  }

  /** The related elements of some kinds. */
  public List<Element> related(Element.Kind... kinds) {
    return related.stream().filter(it -> List.of(kinds).contains(it.kind())).toList();
  }
}
