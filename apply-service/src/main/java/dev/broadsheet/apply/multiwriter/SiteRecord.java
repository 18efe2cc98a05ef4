package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.model.change.Checkpoint;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.jspecify.annotations.Nullable;

/**
 * A site's record at its hub.
 *
 * @param through null before the site's first batch
 */
@RegisterForReflection(registerFullHierarchy = true)
public record SiteRecord(int site, @Nullable Checkpoint through) {}
