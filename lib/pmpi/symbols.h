/* This library links no MPI. Preloaded, it would bring its own into a program that has another, and
 * the two would take each other's calls. So it finds what it needs in the running program. */
#ifndef ST_PMPI_SYMBOLS_H
#define ST_PMPI_SYMBOLS_H

/* The function that the program would call by this name without us: MPI's, or another tool's.
 * These return NULL if there is none, and keep errno. */
void *st_pmpi_next(const char *name);

void *st_pmpi_variable(const char *name);

/* A symbol of a library that is loaded already, or of those that it needs. */
void *st_pmpi_symbol_in(const char *library, const char *name);

/* A function of one of our libraries, which it loads from beside this one. It says why not. */
void *st_pmpi_sibling(const char *file, const char *name);

/* The file that holds `address`, for a message. */
const char *st_pmpi_file_of(const void *address);

#endif
