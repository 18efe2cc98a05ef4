package dev.broadsheet.runtime.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Parses one file. Errors never quote it, since any line may hold a password. */
final class YamlFile {
  private static final Set<String> KINDS =
      Set.of(Document.SECRET, Document.PUBLICATION, Document.SUBSCRIPTION);
  private static final Pattern NOT_TEXT = Pattern.compile("[\\x{FFFD}\\p{Cc}&&[^\\t]]");
  private static final int DEEPEST = 20;
  private static final int MOST_NODES = 200_000;

  private final String file;
  private final Map<String, String> lines = new HashMap<>();
  private int nodes;

  /** The file cannot be used; the message says where and why. */
  static final class Unreadable extends Exception {
    private static final long serialVersionUID = 1L;

    Unreadable(String message) {
      super(message);
    }
  }

  private YamlFile(String file) {
    this.file = file;
  }

  static List<Document> parse(String file, byte[] content) throws Unreadable {
    YamlFile parser = new YamlFile(file);
    List<Document> documents = new ArrayList<>();
    try {
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      options.setMaxAliasesForCollections(MOST_NODES);
      Yaml yaml = new Yaml(options);
      parser.checkDepth(yaml, content);
      for (Node node : yaml.composeAll(new UnicodeReader(new ByteArrayInputStream(content)))) {
        if (!node.getTag().equals(Tag.NULL)) {
          documents.add(parser.document(node));
        }
      }
    } catch (MarkedYAMLException e) {
      String context = e.getContext() == null ? "" : " " + e.getContext();
      throw new Unreadable(
          file
              + ":"
              + (e.getProblemMark().getLine() + 1)
              + ": not valid YAML"
              + context
              + ", at column "
              + (e.getProblemMark().getColumn() + 1)
              + ". Check the indentation, and quote values that hold punctuation.");
    } catch (YAMLException e) {
      throw new Unreadable(file + unmarked(e, content));
    }
    if (content.length == 0) {
      throw new Unreadable(
          file + ": the file is empty, as one being saved is. Delete it if that is meant.");
    }
    return documents;
  }

  /**
   * The library does not say where its own limit was passed, and never ends a map that merges
   * itself.
   */
  private void checkDepth(Yaml yaml, byte[] content) throws Unreadable {
    Deque<String> anchors = new ArrayDeque<>();
    for (Event event : yaml.parse(new UnicodeReader(new ByteArrayInputStream(content)))) {
      if (event instanceof CollectionStartEvent start) {
        anchors.push(Objects.requireNonNullElse(start.getAnchor(), ""));
      } else if (event instanceof CollectionEndEvent) {
        anchors.pop();
      } else if (event instanceof AliasEvent alias && anchors.contains(alias.getAnchor())) {
        throw new Unreadable(
            at(event.getStartMark())
                + ": nested without end, since this alias is inside what it stands for. Write it out.");
      }
      if (anchors.size() > DEEPEST) {
        throw new Unreadable(
            at(event.getStartMark())
                + ": nested too deeply, in more than "
                + DEEPEST
                + " levels of lists and maps. Check its brackets and indentation.");
      }
    }
  }

  /** For the errors that come without a line. */
  private static String unmarked(YAMLException error, byte[] content) {
    if (error instanceof ReaderException || error.getCause() instanceof IOException) {
      long line =
          1
              + new String(content, UTF_8)
                  .lines()
                  .takeWhile(it -> !NOT_TEXT.matcher(it).find())
                  .count();
      return ":" + line + ": not YAML text. Save it as UTF-8, without control characters.";
    }
    return ": more aliases or merges than can be followed. Write them out.";
  }

  private Document document(Node node) throws Unreadable {
    lines.clear();
    JsonNode body = tree(node, "", 0);
    String kind = body.path("kind").asText();
    if (!KINDS.contains(kind)) {
      throw new Unreadable(
          lines.getOrDefault("kind", at(node))
              + ": kind must be Secret, Publication or Subscription.");
    }
    String name = body.path("metadata").path("name").asText("");
    if (name.isEmpty()) {
      throw new Unreadable(at(node) + ": this " + kind + " needs metadata.name.");
    }
    // Its name may have been cut short, and would then pass for another resource's.
    if (kind.equals(Document.SECRET)
        ? !body.hasNonNull("data") && !body.hasNonNull("stringData")
        : !body.hasNonNull("spec")) {
      throw new Unreadable(
          at(node)
              + ": this "
              + kind
              + " has no "
              + (kind.equals(Document.SECRET) ? "stringData or data" : "spec")
              + ". Add that; docs/reference/resources.md has examples.");
    }
    return new Document(
        kind,
        body.path("metadata").path("namespace").asText("default"),
        name,
        at(node),
        body,
        null,
        Map.copyOf(lines));
  }

  private JsonNode tree(Node node, String path, int depth) throws Unreadable {
    if (depth > DEEPEST || ++nodes > MOST_NODES) {
      throw new Unreadable(
          at(node) + ": nested too deeply, or an alias repeats too much. Write it out.");
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = JsonNodeFactory.instance.objectNode();
      for (NodeTuple field : mapping.getValue()) {
        if (!(field.getKeyNode() instanceof ScalarNode key) || object.has(key.getValue())) {
          throw new Unreadable(
              at(field.getKeyNode())
                  + ": this key is given twice, or is not plain text. Is a --- line missing?");
        }
        String inner = (path.isEmpty() ? "" : path + ".") + key.getValue();
        lines.put(inner, at(key));
        object.set(key.getValue(), tree(field.getValueNode(), inner, depth + 1));
      }
      return object;
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode();
      for (Node element : sequence.getValue()) {
        String inner = path + "[" + array.size() + "]";
        lines.put(inner, at(element));
        array.add(tree(element, inner, depth + 1));
      }
      return array;
    }
    return node instanceof ScalarNode scalar && !node.getTag().equals(Tag.NULL)
        ? JsonNodeFactory.instance.textNode(scalar.getValue())
        : JsonNodeFactory.instance.nullNode();
  }

  private String at(Node node) {
    return at(node.getStartMark());
  }

  private String at(Mark mark) {
    return file + ":" + (mark.getLine() + 1);
  }
}
