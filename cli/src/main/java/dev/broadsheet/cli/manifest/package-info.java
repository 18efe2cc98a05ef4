/** What the commands that write resources share. */
@NullMarked
package dev.broadsheet.cli.manifest;

import org.jspecify.annotations.NullMarked;
