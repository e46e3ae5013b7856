# Refuses a routed design that would overload the board's 1.0 V rail. See docs/evidence/power.md.

# The Ethernet chip's core is on the same rail, and Vivado knows nothing of it. This is assumed.
set ETHERNET_AMPS 0.2

# Left to itself, Vivado supposes that inputs toggle in one clock of eight, and guesses from there.
# Its -default_toggle_rate reaches only those inputs, so each kind of cell is set by name.
proc report_power_at_work {settings} {
    dict with settings {}
    dict for {kind percent} [dict get $::ACTIVITY $design] {
        set_switching_activity -type $kind -toggle_rate $percent -static_probability 0.5 -all
    }
    report_power -file $work/power.txt
}

# Adds up the column "Total (A)" for the fabric, its block RAM and the processor.
proc rail_amps {settings} {
    dict with settings {}
    set report [read_text $work/power.txt]
    set amps $::ETHERNET_AMPS
    foreach supply {Vccint Vccbram Vccpint} {
        if {![regexp -line "^\\| $supply +\\|\[ 0-9.\]+\\| +(\\d+\\.\\d+) " $report -> total]} {
            error "$work/power.txt gives no current for $supply, so the board's supply cannot be\
                   checked; use Vivado 2022.1 or 2024.1"
        }
        set amps [expr {$amps + $total}]
    }
    return [format %.3f $amps]
}

proc require_power {settings} {
    dict with settings {}
    set amps [rail_amps $settings]
    if {$amps > $rail_limit_amps} {
        error "the design would draw about $amps A from the board's 1.0 V rail, which gives\
               $rail_limit_amps A; see $work/power.txt, and try a smaller SIZE, fewer ROUNDS or a\
               lower CLOCK_MHZ"
    }
}
