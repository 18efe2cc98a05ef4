/** What publishers and subscribers share: how a database is reached, checked and waited for. */
@NullMarked
package dev.broadsheet.engine.connection;

import org.jspecify.annotations.NullMarked;
