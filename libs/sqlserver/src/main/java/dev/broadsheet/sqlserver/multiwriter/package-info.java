/** SQL Server as one of several writers. */
@NullMarked
package dev.broadsheet.sqlserver.multiwriter;

import org.jspecify.annotations.NullMarked;
