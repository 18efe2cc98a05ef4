/** What a database engine implements to publish and to subscribe. */
@NullMarked
package dev.broadsheet.engine;

import org.jspecify.annotations.NullMarked;
