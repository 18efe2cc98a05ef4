/** The topics that capture writes, which are also its checkpoints. */
@NullMarked
package dev.broadsheet.capture.topic;

import org.jspecify.annotations.NullMarked;
