/** What the services measure. docs/reference/monitoring.md lists it. */
@NullMarked
package dev.broadsheet.runtime.metrics;

import org.jspecify.annotations.NullMarked;
