// A queue of bytes. `out` holds a byte from the clock after its `pop`. A push when full is ignored,
// as is a pop when empty.
`default_nettype none

module byte_queue #(
    parameter integer ADDRESS_BITS = 8
) (
    input  wire       clk,
    input  wire       clear,
    input  wire       push,
    input  wire [7:0] in,
    input  wire       pop,
    output reg  [7:0] out,
    output wire       empty,
    output wire       full
);

  // In LUTs, this memory's address would need a longer hold time than nextpnr's routes ensure.
  (* ram_style = "block" *) reg [7:0] bytes[0:(1<<ADDRESS_BITS)-1];
  reg [ADDRESS_BITS:0] head, tail;  // the extra bit tells full from empty

  assign empty = head == tail;
  assign full  = head == {~tail[ADDRESS_BITS], tail[ADDRESS_BITS-1:0]};

  always @(posedge clk) begin
    if (push && !full) begin
      bytes[tail[ADDRESS_BITS-1:0]] <= in;
      tail <= tail + 1'b1;
    end
    if (pop && !empty) begin
      out  <= bytes[head[ADDRESS_BITS-1:0]];
      head <= head + 1'b1;
    end
    if (clear) {head, tail} <= 0;
  end

endmodule

`default_nettype wire
