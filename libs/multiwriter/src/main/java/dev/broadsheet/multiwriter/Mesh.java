package dev.broadsheet.multiwriter;

import dev.broadsheet.model.change.Announcement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Peers, each of which has to subscribe to every other. */
public final class Mesh {
  private Mesh() {}

  /**
   * What keeps a peer's mesh from being whole, a sentence for each.
   *
   * @param heard its sources' announcements
   * @param readers how many subscriptions its publication has
   */
  public static List<String> gaps(int self, Collection<Announcement> heard, int readers) {
    Set<Integer> all = new TreeSet<>(List.of(self));
    heard.forEach(
        it -> {
          all.add(it.node());
          all.addAll(it.sources());
        });
    Map<Integer, List<Integer>> sources =
        new TreeMap<>(Map.of(self, heard.stream().map(Announcement::node).toList()));
    heard.forEach(it -> sources.put(it.node(), it.sources()));
    List<String> gaps = new ArrayList<>();
    sources.forEach(
        (reader, known) ->
            all.stream()
                .filter(it -> !it.equals(reader) && !known.contains(it))
                .forEach(
                    missing ->
                        gaps.add(
                            "Node "
                                + reader
                                + " has no working Subscription to node "
                                + missing
                                + ".")));
    if (gaps.isEmpty() && (readers != heard.size() || readers == 0)) {
      gaps.add(
          "Node "
              + self
              + " subscribes to "
              + heard.size()
              + " nodes, and its Publication has "
              + readers
              + " Subscriptions.");
    }
    return gaps;
  }
}
