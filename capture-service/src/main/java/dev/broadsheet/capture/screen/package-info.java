/** Which rows capture leaves out, or stops at. */
@NullMarked
package dev.broadsheet.capture.screen;

import org.jspecify.annotations.NullMarked;
