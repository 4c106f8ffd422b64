/* From a spec such as "hypercube:10", or a file's path, to a topology. */
#ifndef TOPOLOGY_SPEC_H
#define TOPOLOGY_SPEC_H

#include "base/catalog.h"
#include "base/options.h"
#include "topology/topology.h"

/* What loading needs from the layers above. A loader with only a scope loads built-in families
 * and files in one process, with the default options. */
typedef struct topology_loader {
    hop_scope *scope;
    const hop_options *options; /* with topology_options declared, or NULL */
    const catalog *catalog;     /* with the families of plug-ins, or NULL */
    /* Without those, these say how a file is read: --separator, --encoding and so on. */
    const hop_options *file_options;
    bool second_is_guest; /* for topology_load_pair; otherwise the second is the host */
    bool is_for_run;      /* which reads the faults that have a time; see outages.h */
    /* Only one rank reads a file. `share` then gives every rank that rank's `*bytes`, in the
     * scope's memory, or its failure. */
    bool reads_elsewhere;
    hop_status (*share)(void *user, void **bytes, size_t *size);
    void *user;
} topology_loader;

/* The text of one of topology_options, or NULL. */
const char *loader_option(const topology_loader *loader, const char *name);

struct hop_spec {
    const topology_loader *loader;
    const hop_family *family;
    const char *text;        /* after "family:" */
    struct loading *loading; /* the state of the whole command */
};

/* For a family that is built on another topology, and for one that is random. */
hop_status spec_load_factor(const hop_spec *spec, const char *text, const hop_topology **factor);
uint64_t spec_seed(const hop_spec *spec);

/* For a family with terminals: how many each of its lowest switches gets, by --terminals or else
 * `usual`. */
hop_port spec_terminals_each(const hop_spec *spec, hop_port usual);

extern const hop_option topology_options[];

/* Applies the options too: faults, labels, the file's format. */
hop_status topology_load(const topology_loader *loader, const char *spec,
                         const hop_topology **topology);

/* For a command with two topologies. Only the first gets the faults, and only the host
 * --terminals; the other options apply to whichever they suit. `other_spec` may be NULL. */
hop_status topology_load_pair(const topology_loader *loader, const char *spec,
                              const hop_topology **topology, const char *other_spec,
                              const hop_topology **other);

/* Writes the record's `topology`. */
void topology_record(const hop_topology *topology, const record *out);

#endif
