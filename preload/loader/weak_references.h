/* Before glibc 2.34, a program may take a weak reference to pthread_create as proof that it has
 * libpthread. Our wrapper satisfies that reference, and the program would go on to call the rest.
 */
#ifndef TACHO_LOADER_WEAK_REFERENCES_H
#define TACHO_LOADER_WEAK_REFERENCES_H

/* At the start, for a function that only we define: leaves weak references to it NULL, as they
 * would be without us. */
void weak_references_clear(const char *name);

#endif
