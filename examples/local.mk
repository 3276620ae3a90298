# They are installed in $(pkgdatadir)/examples, with their subdirectories.
nobase_dist_pkgdata_DATA =
nobase_dist_pkgdata_DATA += %D%/README.md %D%/abp.lcs %D%/brp.lcs %D%/chain_replication.lcs %D%/expected.tsv \
    %D%/go_back_n.lcs %D%/handshake.lcs %D%/last_ack.lcs %D%/leader_ring.lcs %D%/lock_server.lcs %D%/many_workers.lcs \
    %D%/selective_repeat.lcs %D%/stenning.lcs %D%/tftp.lcs %D%/token_ring.lcs %D%/two_phase_commit.lcs \
    %D%/work_queue.lcs
nobase_dist_pkgdata_DATA += %D%/ctl/recovery.lcs %D%/ctl/vending.lcs
nobase_dist_pkgdata_DATA += %D%/distributed/german.lcs %D%/distributed/mqtt.lcs %D%/distributed/paxos.lcs \
    %D%/distributed/raft_election.lcs %D%/distributed/raft_log.lcs %D%/distributed/ricart_agrawala.lcs
nobase_dist_pkgdata_DATA += %D%/every_n/crowd.lcs %D%/every_n/ring_parity.lcs %D%/every_n/szymanski.lcs
nobase_dist_pkgdata_DATA += %D%/fairness/choice.lcs %D%/fairness/client_server.lcs %D%/fairness/conspiracy.lcs \
    %D%/fairness/equal_counts.lcs %D%/fairness/filter_lock.lcs %D%/fairness/guarded_flood.lcs \
    %D%/fairness/lamport_one_bit.lcs %D%/fairness/peterson_handshakes.ccs %D%/fairness/peterson_handshakes.lcs \
    %D%/fairness/peterson_signals.ccs %D%/fairness/peterson_signals.lcs %D%/fairness/pump.lcs %D%/fairness/shadow.lcs \
    %D%/fairness/strict_alternation.lcs %D%/fairness/transitions_or_states.lcs %D%/fairness/two_markers.lcs \
    %D%/fairness/unbounded_choice.lcs
nobase_dist_pkgdata_DATA += %D%/nets/bottles.pnml %D%/nets/handover.pnet %D%/nets/order.tpn %D%/nets/readers.spec \
    %D%/nets/review.lola %D%/nets/weights.pnet
nobase_dist_pkgdata_DATA += %D%/probability/brp_probability.lcs %D%/probability/coin_election.lcs \
    %D%/probability/gamblers_ruin.lcs %D%/probability/herman_ring.lcs %D%/probability/retransmission.lcs
nobase_dist_pkgdata_DATA += %D%/promela/sliding_window.pml
nobase_dist_pkgdata_DATA += %D%/queues/framing.lcs %D%/queues/http2_streams.lcs %D%/queues/http_pipelining.lcs \
    %D%/queues/imap_idle.lcs %D%/queues/mqtt_quota.lcs %D%/queues/quic_streams.lcs %D%/queues/snapshot.lcs \
    %D%/queues/ssh_close.lcs %D%/queues/ssh_window.lcs %D%/queues/striping.lcs %D%/queues/tls_key_update.lcs \
    %D%/queues/websocket_close.lcs
nobase_dist_pkgdata_DATA += %D%/reductions/inevitability.lcs %D%/reductions/strong_termination.lcs \
    %D%/reductions/weak_termination.lcs
nobase_dist_pkgdata_DATA += %D%/survey/booking.lcs %D%/survey/communication.lcs %D%/survey/concurrency.lcs \
    %D%/survey/events.lcs %D%/survey/exit_guard.lcs %D%/survey/guarded_choice.lcs %D%/survey/helpful_direction.lcs \
    %D%/survey/linear_or_branching.lcs %D%/survey/process_liveness.lcs %D%/survey/restriction.ccs \
    %D%/survey/same_successor.lcs %D%/survey/split_edge.lcs %D%/survey/symmetric_mutex.lcs \
    %D%/survey/synchronisation.lcs

# The syntax files go into the release with the rest of docs/.
editorsdir = $(pkgdatadir)/editors
editors_DATA = docs/editors/lcs.tmLanguage.json docs/editors/extension.js docs/editors/package.json
vim_syntaxdir = $(editorsdir)/vim/syntax
vim_syntax_DATA = docs/editors/vim/syntax/lcs.vim
vim_ftdetectdir = $(editorsdir)/vim/ftdetect
vim_ftdetect_DATA = docs/editors/vim/ftdetect/lcs.vim
