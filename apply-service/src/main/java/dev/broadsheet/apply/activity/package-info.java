/** What has happened to a subscription's tables: counts, conflicts and operations. */
@NullMarked
package dev.broadsheet.apply.activity;

import org.jspecify.annotations.NullMarked;
