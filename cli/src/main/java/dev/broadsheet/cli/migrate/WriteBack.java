package dev.broadsheet.cli.migrate;

import dev.broadsheet.cli.manifest.Names;
import dev.broadsheet.resources.PublicationSpec;
import java.util.Map;

/** What a subscription's {@code @update_mode} says. */
record WriteBack(Options call) {
  boolean writes() {
    return !mode().equals("readonly");
  }

  void addTo(Map<String, Object> spec, NativePublication publication, Refusal refusal) {
    boolean queued = mode().matches("queued(tran|failover)");
    String permission = queued ? "allow_queued_tran" : "allow_sync_tran";
    Place place = call.placeOf("update_mode");
    if (!queued && !mode().matches("synctran|failover")) {
      refusal.add(
          place,
          "The subscription's @update_mode is not known. Add writeBack if the subscriber writes.");
      return;
    }
    if (publication.type() != PublicationSpec.Type.Transactional) {
      refusal.add(
          place, "The subscriber writes back, which needs a Publication of type Transactional.");
    } else if (!publication.options().isOn(permission)) {
      refusal.add(
          place,
          "The subscriber writes back, but its publication lacks @"
              + permission
              + ". Remove writeBack unless it is meant.");
    }
    spec.put("writeBack", queued ? "Queued" : "Immediate");
    if (!queued) {
      spec.put("link", publication.server().isEmpty() ? Names.BLANK : publication.server());
      call.note(
          "update_mode",
          "became writeBack: Immediate. Its link must name the subscriber's linked server to the publisher; see docs/reference/multi-writer.md.");
    }
    if (mode().endsWith("failover")) {
      call.note(
          "update_mode", "became the mode that it starts in. There is no failover to the other.");
    }
    for (NativeArticle table : publication.tables()) {
      if (table.options().word("del_cmd", "").equals("none")) {
        refusal.add(
            place,
            "The deletes of "
                + table.source()
                + " are withheld, but a subscriber that writes gets them all.");
      }
    }
  }

  private String mode() {
    return call.word("update_mode", "read only").replaceAll("[ -]", "");
  }
}
