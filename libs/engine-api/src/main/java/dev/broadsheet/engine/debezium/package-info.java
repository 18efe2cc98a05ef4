/** How Debezium's connector for an engine describes its rows, with its default settings. */
@NullMarked
package dev.broadsheet.engine.debezium;

import org.jspecify.annotations.NullMarked;
