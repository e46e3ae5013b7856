// Makes an attestation ROM immutable and atomic, and keeps the PUF and the prover's stack to it.
// A clock that breaks a rule has `allow` low, and the next has `core_reset` high.
// docs/design/attestation-guard.md has the rules, and what they assume of the processor.
`default_nettype none

module attestation_guard #(
    parameter int ADDRESS_BITS = 32,
    parameter int LONGEST_INSTRUCTION = 4,  // in bytes
    parameter logic [ADDRESS_BITS-1:0] RESET_VECTOR = 'h0000_0000,

    // A region's first and last byte. The ROM's code ends at ROM_EXIT, and its constants follow.
    parameter logic [ADDRESS_BITS-1:0] ROM_FIRST = 'h1000_0000,
    parameter logic [ADDRESS_BITS-1:0] ROM_EXIT = 'h1000_5ffc,
    parameter logic [ADDRESS_BITS-1:0] ROM_LAST = 'h1000_7fff,
    parameter logic [ADDRESS_BITS-1:0] PUF_FIRST = 'h2000_0000,
    parameter logic [ADDRESS_BITS-1:0] PUF_LAST = 'h2000_3fff,
    parameter logic [ADDRESS_BITS-1:0] STACK_FIRST = 'h2000_4000,
    parameter logic [ADDRESS_BITS-1:0] STACK_LAST = 'h2000_7fff,
    parameter logic [ADDRESS_BITS-1:0] ANSWER_FIRST = 'h2000_8000,
    parameter logic [ADDRESS_BITS-1:0] ANSWER_LAST = 'h2000_bfff
) (
    input wire clk,
    input wire reset,

    input wire [ADDRESS_BITS-1:0] pc,
    input wire                    trap,
    input wire                    debug,

    // An access covers 2**size bytes from its address, aligned or not.
    input wire                    cpu_read,
    input wire                    cpu_write,
    input wire [ADDRESS_BITS-1:0] cpu_address,
    input wire [             1:0] cpu_size,
    input wire                    dma_read,
    input wire                    dma_write,
    input wire [ADDRESS_BITS-1:0] dma_address,
    input wire [             1:0] dma_size,

    output logic allow,
    output logic core_reset
);

  localparam int WIDEST_ACCESS = 8;

  // A region may begin or end where the addresses do, and one comparison is then constant.
  // verilator lint_off UNSIGNED
  // verilator lint_off CMPCONST
  function automatic logic between(input [ADDRESS_BITS-1:0] address, first, last);
    between = address >= first && address <= last;
  endfunction
  // verilator lint_on CMPCONST
  // verilator lint_on UNSIGNED

  // No region fits between the two ends of an access, so they tell all, even if it wraps round.
  function automatic logic touches(input [ADDRESS_BITS-1:0] from, to, first, last);
    touches = between(from, first, last) || between(to, first, last);
  endfunction

  function automatic logic stays_in(input [ADDRESS_BITS-1:0] from, to, first, last);
    stays_in = between(from, first, last) && between(to, first, last);
  endfunction

  function automatic logic touches_secret(input [ADDRESS_BITS-1:0] from, to);
    touches_secret = touches(from, to, PUF_FIRST, PUF_LAST)
        || touches(from, to, STACK_FIRST, STACK_LAST);
  endfunction

  function automatic logic is_wide(input [ADDRESS_BITS-1:0] first, last);
    is_wide = first < last && last - first >= ADDRESS_BITS'(WIDEST_ACCESS - 1);
  endfunction

  function automatic logic apart(input [ADDRESS_BITS-1:0] first, last, other_first, other_last);
    apart = last < other_first || other_last < first;
  endfunction

  if (!(is_wide(ROM_FIRST, ROM_LAST) && is_wide(PUF_FIRST, PUF_LAST)
      && is_wide(STACK_FIRST, STACK_LAST) && is_wide(ANSWER_FIRST, ANSWER_LAST))) begin : g_narrow
    $error("Each region needs at least 8 bytes, from its FIRST up to its LAST");
  end
  if (!(apart(ROM_FIRST, ROM_LAST, PUF_FIRST, PUF_LAST)
      && apart(ROM_FIRST, ROM_LAST, STACK_FIRST, STACK_LAST)
      && apart(ROM_FIRST, ROM_LAST, ANSWER_FIRST, ANSWER_LAST)
      && apart(PUF_FIRST, PUF_LAST, STACK_FIRST, STACK_LAST)
      && apart(PUF_FIRST, PUF_LAST, ANSWER_FIRST, ANSWER_LAST)
      && apart(STACK_FIRST, STACK_LAST, ANSWER_FIRST, ANSWER_LAST))) begin : g_overlap
    $error("The ROM, the PUF, the stack and the answer must not overlap");
  end
  if (LONGEST_INSTRUCTION < 1 || LONGEST_INSTRUCTION > WIDEST_ACCESS) begin : g_instruction
    $error("LONGEST_INSTRUCTION must be from 1 to 8 bytes");
  end
  localparam logic [ADDRESS_BITS-1:0] TAIL = ADDRESS_BITS'(LONGEST_INSTRUCTION - 1);
  if (ROM_EXIT <= ROM_FIRST || ROM_EXIT > ROM_LAST || ROM_LAST - ROM_EXIT < TAIL) begin : g_exit
    $error("ROM_EXIT must follow ROM_FIRST, and its whole instruction must be in the ROM");
  end
  if (between(RESET_VECTOR, ROM_FIRST, ROM_EXIT)
      || touches_secret(RESET_VECTOR, RESET_VECTOR + TAIL)) begin : g_vector
    $error("RESET_VECTOR must be outside the ROM's code, the PUF and the stack");
  end

  logic was_in_code, was_at_exit;

  wire in_code = between(pc, ROM_FIRST, ROM_EXIT);
  wire at_exit = pc == ROM_EXIT;
  wire cpu = cpu_read || cpu_write;
  wire dma = dma_read || dma_write;
  wire [ADDRESS_BITS-1:0] cpu_end = cpu_address + ~({ADDRESS_BITS{1'b1}} << cpu_size);
  wire [ADDRESS_BITS-1:0] dma_end = dma_address + ~({ADDRESS_BITS{1'b1}} << dma_size);

  wire bad_entry = in_code && !was_in_code && pc != ROM_FIRST;
  wire bad_exit = !in_code && was_in_code && !was_at_exit;
  // The caller chooses where the last instruction returns to.
  wire bad_return = in_code && was_at_exit && !at_exit;
  wire disturbed = in_code && (trap || dma || debug);
  wire cpu_pries = cpu && !in_code && touches_secret(cpu_address, cpu_end);
  wire dma_pries = dma && touches_secret(dma_address, dma_end);
  wire runs_secret = touches_secret(pc, pc + TAIL);
  wire cpu_alters_rom = cpu_write && touches(cpu_address, cpu_end, ROM_FIRST, ROM_LAST);
  wire dma_alters_rom = dma_write && touches(dma_address, dma_end, ROM_FIRST, ROM_LAST);
  wire spills = cpu_write && in_code
      && !stays_in(cpu_address, cpu_end, STACK_FIRST, STACK_LAST)
      && !stays_in(cpu_address, cpu_end, ANSWER_FIRST, ANSWER_LAST);

  wire violation = bad_entry || bad_exit || bad_return || disturbed || cpu_pries || dma_pries
      || runs_secret || cpu_alters_rom || dma_alters_rom || spills;

  assign allow = !violation && !reset && !core_reset;

  // A reset ends only after a clock at the reset vector, which clears the other two.
  always_ff @(posedge clk) begin
    core_reset  <= reset || (core_reset ? pc != RESET_VECTOR : violation);
    was_in_code <= in_code;
    was_at_exit <= at_exit;
  end

endmodule

`default_nettype wire
