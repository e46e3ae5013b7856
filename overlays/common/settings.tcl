# What to build: the arguments of `make overlay`, checked before any long step.

proc require_choice {name value choices} {
    if {$value ni $choices} {
        error "$name is \"$value\"; it must be one of: [join $choices {, }]"
    }
}

proc clocks_per_bit {mhz baud} {expr {round($mhz * 1e6 / $baud)}}

# pynq can only divide the PLL that the boot loader set, and the UART can only divide that clock.
# A clock is named by the nearest whole MHz. Returns the PLL's divisor.
proc clock_divisor {name pll_mhz baud} {
    set divisors {}
    for {set divisor 63} {$divisor >= 4} {incr divisor -1} {
        set mhz [expr {double($pll_mhz) / $divisor}]
        if {abs($mhz * 1e6 / [clocks_per_bit $mhz $baud] / $baud - 1) <= 0.01} {
            dict set divisors [expr {round($mhz)}] $divisor
        }
    }
    if {![dict exists $divisors $name]} {
        error "CLOCK_MHZ is \"$name\"; the clock is divided down from $pll_mhz MHz and has to give\
               the UART $baud baud within 1%, so it must be one of:\
               [join [dict keys $divisors] {, }]"
    }
    return [dict get $divisors $name]
}

proc require_rounds {rounds design source size} {
    if {$design ne "sha256" || $source ne "rtl"} {
        error "ROUNDS is \"$rounds\", but only the SHA-256 RTL has that setting; use SIZE"
    }
    require_choice ROUNDS $rounds {8 16 32 64}
    if {$rounds < 64 && $size ni {"" 1}} {
        error "ROUNDS is \"$rounds\", which allows only one ring; leave SIZE out"
    }
}

# Takes NAME=VALUE words, where an empty value means the default. Returns a dict of the settings
# and the board's facts.
proc read_settings {root words} {
    set given {BOARD "" DESIGN sha256 SOURCE rtl SIZE "" ROUNDS "" CLOCK_MHZ 100 OUT build/overlays}
    foreach word $words {
        regexp {^([^=]*)=?(.*)$} $word -> name value
        require_choice "a setting's name" $name [dict keys $given]
        if {$value ne ""} {dict set given $name $value}
    }
    dict with given {}

    set BOARD [string tolower $BOARD]
    require_choice BOARD $BOARD [lsort [glob -tails -directory $root/overlays pynq-*]]
    require_choice DESIGN $DESIGN {sha256 shake256}
    require_choice SOURCE $SOURCE {rtl hls}
    if {![regexp {^([1-9][0-9]*)?$} $SIZE]} {
        error "SIZE is \"$SIZE\"; it must be a whole number from 1"
    }
    if {$ROUNDS ne ""} {require_rounds $ROUNDS $DESIGN $SOURCE $SIZE}
    source $root/overlays/$BOARD/board.tcl
    set baud 1000000
    set pll_mhz [dict get $board io_pll_mhz]
    set divisor [clock_divisor $CLOCK_MHZ $pll_mhz $baud]
    set exact_mhz [format %.9g [expr {double($pll_mhz) / $divisor}]]

    set out [file normalize $OUT/$BOARD]
    return [dict merge $board [dict create \
        root $root board $BOARD design $DESIGN source $SOURCE size $SIZE rounds $ROUNDS \
        clock_mhz $CLOCK_MHZ exact_mhz $exact_mhz clock_divisor $divisor baud $baud \
        out $out work $out/$DESIGN-$SOURCE]]
}
