// Verifies HSS signatures with SHA-256 or SHA-256/192, with no processor.
// docs/design/fabric-verifier.md has the timing, and docs/reference/c.md the order of the bytes.
`default_nettype none

module merklink_verifier
  import verifier_pkg::*;
(
    input wire clk,
    input wire reset,

    // The trusted HSS public key, first byte at the top. One of 52 bytes leaves the rest unread.
    input wire [479:0] key,

    input  wire       in_valid,
    output logic      in_ready,
    input  wire [7:0] in_data,
    input  wire       in_message,  // the byte is the message's, not the signature's
    input  wire       in_end,      // the beat has no byte, and asks for the verdict

    // One rises after the end, and stays until the next beat is taken.
    output logic pass,
    output logic fail
);

  // A beat waits in a register, so no output depends on the stream's inputs within a clock.
  beat_t beat;
  logic beat_valid, take_beat, idle, verified;

  assign in_ready = !reset && (!beat_valid || (take_beat && !beat.is_end));

  always_ff @(posedge clk) begin
    if (take_beat) beat_valid <= 0;
    if (take_beat && beat.is_end) {pass, fail} <= {verified, !verified};
    if (in_valid && in_ready) begin
      beat <= '{is_end: in_end, is_message: in_message, data: in_data};
      {beat_valid, pass, fail} <= 3'b100;
    end
    if (reset) {beat_valid, pass, fail} <= '0;
  end

  types_t types;
  region_t read_region, write_region;
  logic [31:0] number, stored, block_word, step_word, digest_word;
  logic [7:0] data;
  logic [3:0] word_index;
  logic [2:0] read_at, field_at, digit_at, step_at, digest_index;
  logic store_data, absorb, hash_ready, finish, finished, full, resume, last_block;
  logic rewind, take_digit, walk, walked, step_reads_id, next_chain, last_chain;
  logic done, digest_valid;

  // A refusal can leave a hash half done.
  wire clear = idle;

  verifier_sequencer sequencer (.*);

  verifier_blocks blocks (.*);

  verifier_chains chains (
      .stepped(walk && done),
      .*
  );

  // The sequencer moves no byte while a block is full, so a walk never meets one.
  verifier_compressor compressor (
      .run(full || walk),
      .resume(full && resume),
      .keep(full && !last_block),
      .word(full ? block_word : step_word),
      .*
  );

  // The store takes a digest by words, and a field by bytes: a word is right after its fourth.
  logic [31:0] store[64];
  logic [23:0] recent;

  wire [2:0] write_at = store_data ? field_at : digest_index;
  wire [31:0] written = store_data ? {recent, data} : digest_word;

  always_ff @(posedge clk) begin
    if (store_data) recent <= {recent[15:0], data};
    if (store_data || digest_valid) store[{write_region, write_at}] <= written;
  end

  assign stored = store[{read_region, read_at}];

endmodule

`default_nettype wire
