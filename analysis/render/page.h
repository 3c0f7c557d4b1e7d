/* The files under page/, embedded at build time. */
#ifndef TACHO_RENDER_PAGE_H
#define TACHO_RENDER_PAGE_H

/* Holds @STYLE@, @DATA@ and @SCRIPT@, in that order. */
extern const char page_markup[];

extern const char page_style[], page_script[];

#endif
