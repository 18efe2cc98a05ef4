/** Who may ask the services over HTTP, and what they are shown. */
@NullMarked
package dev.broadsheet.runtime.http;

import org.jspecify.annotations.NullMarked;
