/* The MPI calls that become steps. */
#ifndef ST_PMPI_CALLS_H
#define ST_PMPI_CALLS_H

/* A row is the name in C and in Fortran, the number of arguments in C, and the rule in pmpi/bytes.h
 * for what it sends. A TEXT_ROW has a string, whose length Fortran passes too. */
/* clang-format off */
#define ST_PMPI_CALLS(ROW, TEXT_ROW) \
    /* Point to point */ \
    ROW(Send, send, 6, send) \
    ROW(Bsend, bsend, 6, send) \
    ROW(Rsend, rsend, 6, send) \
    ROW(Ssend, ssend, 6, send) \
    ROW(Isend, isend, 7, send) \
    ROW(Ibsend, ibsend, 7, send) \
    ROW(Irsend, irsend, 7, send) \
    ROW(Issend, issend, 7, send) \
    ROW(Sendrecv, sendrecv, 12, send) \
    ROW(Sendrecv_replace, sendrecv_replace, 9, send) \
    ROW(Recv, recv, 7, nothing) \
    ROW(Irecv, irecv, 7, nothing) \
    ROW(Mrecv, mrecv, 5, nothing) \
    ROW(Imrecv, imrecv, 5, nothing) \
    ROW(Start, start, 1, nothing) \
    ROW(Startall, startall, 2, nothing) \
    ROW(Buffer_detach, buffer_detach, 2, nothing) \
    /* Waits, tests and probes */ \
    ROW(Wait, wait, 2, nothing) \
    ROW(Waitall, waitall, 3, nothing) \
    ROW(Waitany, waitany, 4, nothing) \
    ROW(Waitsome, waitsome, 5, nothing) \
    ROW(Test, test, 3, nothing) \
    ROW(Testall, testall, 4, nothing) \
    ROW(Testany, testany, 5, nothing) \
    ROW(Testsome, testsome, 5, nothing) \
    ROW(Probe, probe, 4, nothing) \
    ROW(Iprobe, iprobe, 5, nothing) \
    ROW(Mprobe, mprobe, 5, nothing) \
    ROW(Improbe, improbe, 6, nothing) \
    /* Collectives */ \
    ROW(Barrier, barrier, 1, nothing) \
    ROW(Bcast, bcast, 5, bcast) \
    ROW(Reduce, reduce, 7, reduce) \
    ROW(Allreduce, allreduce, 6, block) \
    ROW(Scan, scan, 6, block) \
    ROW(Exscan, exscan, 6, block) \
    ROW(Reduce_scatter, reduce_scatter, 6, reduce_scatter) \
    ROW(Reduce_scatter_block, reduce_scatter_block, 6, reduce_scatter_block) \
    ROW(Gather, gather, 8, gather) \
    ROW(Gatherv, gatherv, 9, gatherv) \
    ROW(Scatter, scatter, 8, scatter) \
    ROW(Scatterv, scatterv, 9, scatterv) \
    ROW(Allgather, allgather, 7, allgather) \
    ROW(Allgatherv, allgatherv, 8, allgatherv) \
    ROW(Alltoall, alltoall, 7, alltoall) \
    ROW(Alltoallv, alltoallv, 9, alltoallv) \
    ROW(Alltoallw, alltoallw, 9, alltoallw) \
    ROW(Neighbor_allgather, neighbor_allgather, 7, allgather) \
    ROW(Neighbor_allgatherv, neighbor_allgatherv, 8, allgatherv) \
    ROW(Neighbor_alltoall, neighbor_alltoall, 7, neighbor_alltoall) \
    ROW(Neighbor_alltoallv, neighbor_alltoallv, 9, neighbor_alltoallv) \
    ROW(Neighbor_alltoallw, neighbor_alltoallw, 9, neighbor_alltoallw) \
    ROW(Ibarrier, ibarrier, 2, nothing) \
    ROW(Ibcast, ibcast, 6, bcast) \
    ROW(Ireduce, ireduce, 8, reduce) \
    ROW(Iallreduce, iallreduce, 7, block) \
    ROW(Iscan, iscan, 7, block) \
    ROW(Iexscan, iexscan, 7, block) \
    ROW(Ireduce_scatter, ireduce_scatter, 7, reduce_scatter) \
    ROW(Ireduce_scatter_block, ireduce_scatter_block, 7, reduce_scatter_block) \
    ROW(Igather, igather, 9, gather) \
    ROW(Igatherv, igatherv, 10, gatherv) \
    ROW(Iscatter, iscatter, 9, scatter) \
    ROW(Iscatterv, iscatterv, 10, scatterv) \
    ROW(Iallgather, iallgather, 8, allgather) \
    ROW(Iallgatherv, iallgatherv, 9, allgatherv) \
    ROW(Ialltoall, ialltoall, 8, alltoall) \
    ROW(Ialltoallv, ialltoallv, 10, alltoallv) \
    ROW(Ialltoallw, ialltoallw, 10, alltoallw) \
    ROW(Ineighbor_allgather, ineighbor_allgather, 8, allgather) \
    ROW(Ineighbor_allgatherv, ineighbor_allgatherv, 9, allgatherv) \
    ROW(Ineighbor_alltoall, ineighbor_alltoall, 8, neighbor_alltoall) \
    ROW(Ineighbor_alltoallv, ineighbor_alltoallv, 10, neighbor_alltoallv) \
    ROW(Ineighbor_alltoallw, ineighbor_alltoallw, 10, neighbor_alltoallw) \
    /* Making communicators, which is collective */ \
    ROW(Comm_dup, comm_dup, 2, nothing) \
    ROW(Comm_dup_with_info, comm_dup_with_info, 3, nothing) \
    ROW(Comm_create, comm_create, 3, nothing) \
    ROW(Comm_create_group, comm_create_group, 4, nothing) \
    ROW(Comm_split, comm_split, 4, nothing) \
    ROW(Comm_split_type, comm_split_type, 5, nothing) \
    ROW(Cart_create, cart_create, 6, nothing) \
    ROW(Cart_sub, cart_sub, 3, nothing) \
    ROW(Graph_create, graph_create, 6, nothing) \
    ROW(Dist_graph_create, dist_graph_create, 9, nothing) \
    ROW(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, nothing) \
    ROW(Intercomm_create, intercomm_create, 6, nothing) \
    ROW(Intercomm_merge, intercomm_merge, 3, nothing) \
    /* One-sided */ \
    ROW(Put, put, 8, send) \
    ROW(Rput, rput, 9, send) \
    ROW(Accumulate, accumulate, 9, send) \
    ROW(Raccumulate, raccumulate, 10, send) \
    ROW(Get, get, 8, nothing) \
    ROW(Rget, rget, 9, nothing) \
    ROW(Get_accumulate, get_accumulate, 12, nothing) \
    ROW(Rget_accumulate, rget_accumulate, 13, nothing) \
    ROW(Fetch_and_op, fetch_and_op, 7, nothing) \
    ROW(Compare_and_swap, compare_and_swap, 7, nothing) \
    ROW(Win_create, win_create, 6, nothing) \
    ROW(Win_create_dynamic, win_create_dynamic, 3, nothing) \
    ROW(Win_allocate, win_allocate, 6, nothing) \
    ROW(Win_allocate_shared, win_allocate_shared, 6, nothing) \
    ROW(Win_free, win_free, 1, nothing) \
    ROW(Win_fence, win_fence, 2, nothing) \
    ROW(Win_start, win_start, 3, nothing) \
    ROW(Win_complete, win_complete, 1, nothing) \
    ROW(Win_post, win_post, 3, nothing) \
    ROW(Win_wait, win_wait, 1, nothing) \
    ROW(Win_test, win_test, 2, nothing) \
    ROW(Win_lock, win_lock, 4, nothing) \
    ROW(Win_lock_all, win_lock_all, 2, nothing) \
    ROW(Win_unlock, win_unlock, 2, nothing) \
    ROW(Win_unlock_all, win_unlock_all, 1, nothing) \
    ROW(Win_flush, win_flush, 2, nothing) \
    ROW(Win_flush_all, win_flush_all, 1, nothing) \
    ROW(Win_flush_local, win_flush_local, 2, nothing) \
    ROW(Win_flush_local_all, win_flush_local_all, 1, nothing) \
    ROW(Win_sync, win_sync, 1, nothing) \
    /* Files */ \
    TEXT_ROW(File_open, file_open, 5, nothing) \
    TEXT_ROW(File_set_view, file_set_view, 6, nothing) \
    ROW(File_close, file_close, 1, nothing) \
    ROW(File_sync, file_sync, 1, nothing) \
    ROW(File_set_size, file_set_size, 2, nothing) \
    ROW(File_preallocate, file_preallocate, 2, nothing) \
    ROW(File_seek_shared, file_seek_shared, 3, nothing) \
    ROW(File_read, file_read, 5, nothing) \
    ROW(File_read_all, file_read_all, 5, nothing) \
    ROW(File_read_shared, file_read_shared, 5, nothing) \
    ROW(File_read_ordered, file_read_ordered, 5, nothing) \
    ROW(File_read_at, file_read_at, 6, nothing) \
    ROW(File_read_at_all, file_read_at_all, 6, nothing) \
    ROW(File_read_all_begin, file_read_all_begin, 4, nothing) \
    ROW(File_read_ordered_begin, file_read_ordered_begin, 4, nothing) \
    ROW(File_read_at_all_begin, file_read_at_all_begin, 5, nothing) \
    ROW(File_write, file_write, 5, block) \
    ROW(File_write_all, file_write_all, 5, block) \
    ROW(File_write_shared, file_write_shared, 5, block) \
    ROW(File_write_ordered, file_write_ordered, 5, block) \
    ROW(File_write_at, file_write_at, 6, write_at) \
    ROW(File_write_at_all, file_write_at_all, 6, write_at) \
    ROW(File_write_all_begin, file_write_all_begin, 4, block) \
    ROW(File_write_ordered_begin, file_write_ordered_begin, 4, block) \
    ROW(File_write_at_all_begin, file_write_at_all_begin, 5, write_at) \
    ROW(File_read_all_end, file_read_all_end, 3, nothing) \
    ROW(File_read_ordered_end, file_read_ordered_end, 3, nothing) \
    ROW(File_read_at_all_end, file_read_at_all_end, 3, nothing) \
    ROW(File_write_all_end, file_write_all_end, 3, nothing) \
    ROW(File_write_ordered_end, file_write_ordered_end, 3, nothing) \
    ROW(File_write_at_all_end, file_write_at_all_end, 3, nothing) \
    ROW(File_iread, file_iread, 5, nothing) \
    ROW(File_iread_all, file_iread_all, 5, nothing) \
    ROW(File_iread_shared, file_iread_shared, 5, nothing) \
    ROW(File_iread_at, file_iread_at, 6, nothing) \
    ROW(File_iread_at_all, file_iread_at_all, 6, nothing) \
    ROW(File_iwrite, file_iwrite, 5, block) \
    ROW(File_iwrite_all, file_iwrite_all, 5, block) \
    ROW(File_iwrite_shared, file_iwrite_shared, 5, block) \
    ROW(File_iwrite_at, file_iwrite_at, 6, write_at) \
    ROW(File_iwrite_at_all, file_iwrite_at_all, 6, write_at)
/* clang-format on */

#endif
