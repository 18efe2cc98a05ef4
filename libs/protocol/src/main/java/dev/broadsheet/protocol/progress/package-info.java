/** The records of the progress topic: agents' reports, and subscriptions' requests. */
@NullMarked
package dev.broadsheet.protocol.progress;

import org.jspecify.annotations.NullMarked;
