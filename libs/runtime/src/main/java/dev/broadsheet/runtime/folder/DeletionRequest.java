package dev.broadsheet.runtime.folder;

import dev.broadsheet.protocol.catalog.Kind;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.UUID;

/**
 * Ends a resource that is no longer in the folder, without the delay. It goes by the UID, so it
 * cannot reach a later resource of the same name.
 *
 * @param abandon whether it is to go even if its database cannot be cleaned
 * @param by the value of {@link Requests#REQUESTED_BY}
 */
@RegisterForReflection(registerFullHierarchy = true)
public record DeletionRequest(Kind kind, UUID uid, boolean abandon, String by) {}
