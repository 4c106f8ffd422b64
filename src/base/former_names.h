/* The former names of what is now public, for the files that still use them. */
#ifndef BASE_FORMER_NAMES_H
#define BASE_FORMER_NAMES_H

#define COUNT_OF HOP_COUNT_OF
#define CPU_DISPATCH HOP_CPU_DISPATCH
#define ALWAYS_INLINE HOP_ALWAYS_INLINE
#define NEVER_INLINE HOP_NEVER_INLINE
#define FREE_ALL HOP_FREE_ALL
#define min_u64 hop_min
#define max_u64 hop_max
#define compare_u64 hop_compare_words
#define scope_printf hop_format
#define scope_resize hop_resize
#define scope_progress hop_progress
#define NO_LINK HOP_NO_LINK
#define UNREACHED HOP_UNREACHED
#define topology_find_components hop_topology_components
#define print_real hop_print_real
#define csv_separator_for hop_separator_for
#define column_at_home hop_column_at_home
#define run_deal_to_nodes hop_run_deal
#define topology_terminal_index hop_topology_terminal_index
#define ceil_div hop_ceil_div
#define power_of_2 hop_power_of_2
#define is_power_of_2 hop_is_power_of_2
#define floor_log2 hop_floor_log2
#define ceil_log2 hop_ceil_log2
#define lowest_bit hop_lowest_bit
#define count_ones hop_count_ones
#define rotate_left hop_rotate_left
#define rotate_right hop_rotate_right
#define word_of_real hop_word_of_real
#define real_of_word hop_real_of_word
#define count_below hop_count_below
#define vector_reserve hop_vector_reserve
#define vector_free hop_vector_free
#define vector_extend hop_vector_extend
#define vector_append hop_vector_append
#define random_fraction hop_random_fraction
#define random_fill hop_random_fill
#define random_permuted hop_random_permuted
#define adjacency_fits hop_adjacency_fits
#define adjacency_bytes hop_adjacency_bytes
#define adjacency_build hop_adjacency_build
#define adjacency_free hop_adjacency_free
#define adjacency_degree hop_adjacency_degree
#define adjacency_link hop_adjacency_link
#define adjacency_reverse_links hop_adjacency_reverse_links
#define search_open hop_search_open
#define search_close hop_search_close
#define search_from hop_search_from
#define search_link_back hop_search_link_back
#define search_all_pairs hop_search_all_pairs
#define topology_require_connected hop_topology_require_connected
#define topology_is hop_topology_is
#define topology_port_to hop_topology_port_to
#define topology_degree hop_topology_degree
#define topology_intact_id hop_topology_intact_id
#define topology_surviving_id hop_topology_surviving_id
#define topology_name hop_topology_name
#define node_set_has hop_node_set_has
#define node_set_count_below hop_node_set_count_below
#define run_cost hop_run_cost
#define run_now hop_run_now
#define run_prefix_sum hop_run_prefix_sum
#define run_write_text hop_run_write_text
#define run_write_words hop_run_write_words
#define run_require_plain_model hop_run_require_plain_model
#define run_expect_on_one_rank hop_run_expect_on_one_rank
#define column_home hop_column_home
#define columns_expect_memory hop_columns_expect_memory

typedef struct hop_vector vector;
typedef struct hop_adjacency adjacency;
typedef struct hop_search search;
typedef struct hop_name node_name;
typedef struct hop_node_set node_set;
typedef struct hop_cost cost;
typedef struct hop_indexed_text indexed_text;
typedef struct hop_pairs state_pairs;

#endif
