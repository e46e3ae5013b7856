# Builds one overlay. `make overlay` runs it as:
#   vivado -mode batch -source overlays/common/build.tcl -tclargs BOARD=pynq-z2 DESIGN=sha256 ...

set here [file dirname [file normalize [info script]]]
foreach script {settings engine block_design activity power} {source $here/$script.tcl}

proc read_text {path} {
    set file [open $path]
    set text [read $file]
    close $file
    return $text
}

proc write_text {path text} {
    set file [open $path w]
    puts -nonewline $file $text
    close $file
}

proc run_program {log program args} {
    if {[auto_execok $program] eq ""} {
        error "$program is not on PATH; docs/guides/overlays.md says what the build needs"
    }
    puts "Running $program, with its output in $log"
    if {[catch {exec $program {*}$args >& $log}]} {error "$program failed; see $log"}
}

proc place_and_route {settings} {
    dict with settings {}
    set block_design [get_files overlay.bd]
    # In one piece, so that the engine is synthesised together with its packages.
    set_property synth_checkpoint_mode None $block_design
    generate_target all $block_design
    add_files -norecurse [list [make_wrapper -files $block_design -top]]
    set_property top overlay_wrapper [current_fileset]
    add_files -fileset constrs_1 -norecurse \
        [list $root/overlays/$board/pins.xdc $root/overlays/common/bridge.xdc]
    update_compile_order -fileset sources_1

    set_property strategy Performance_ExplorePostRoutePhysOpt [get_runs impl_1]
    foreach {run options} {synth_1 {} impl_1 {-to_step write_bitstream}} {
        launch_runs $run {*}$options
        # Some versions raise an error for a failed run, and others only return.
        if {[catch {wait_on_run $run}] || [get_property PROGRESS [get_runs $run]] ne "100%"} {
            error "$run failed; see $work/overlay.runs/$run/runme.log, and if the design does\
                   not fit, try a smaller SIZE or fewer ROUNDS"
        }
    }
    open_run impl_1
    report_timing_summary -file $work/timing.txt
    report_utilization -file $work/utilisation.txt
    report_power_at_work $settings
}

# Vivado writes a bitstream whether or not timing is met.
proc require_timing {settings} {
    dict with settings {}
    foreach {check property} {setup WNS hold WHS {pulse width} TPWS} {
        set slack [get_property STATS.$property [get_runs impl_1]]
        if {![string is double -strict $slack] || $slack < 0} {
            error "timing is not met at $clock_mhz MHz: the $check slack is \"$slack\" ns;\
                   see $work/timing.txt, and try a lower CLOCK_MHZ or a smaller SIZE"
        }
    }
}

# pynq copies FCLK0's two divisors from the .hwh to the board. Vivado chose them for a PLL setting
# of its own, which need not be the board's.
proc with_board_divisors {handoff settings} {
    dict with settings {}
    foreach index {0 1} divisor [list $clock_divisor 1] {
        set name PCW_FCLK0_PERIPHERAL_DIVISOR$index
        if {![regsub "(NAME=\"$name\" VALUE=)\"\\d+\"" $handoff "\\1\"$divisor\"" handoff]} {
            error "Vivado's .hwh has no $name, so pynq could not set the clock;\
                   use Vivado 2022.1 or 2024.1"
        }
    }
    return $handoff
}

proc summary {settings} {
    dict with settings {}
    set run [get_runs impl_1]
    set lines [list \
        "$design from $source for $board at $clock_mhz MHz, by Vivado [version -short]" \
        "Slack: setup [get_property STATS.WNS $run] ns, hold [get_property STATS.WHS $run] ns" \
        "1.0 V rail: about [rail_amps $settings] A of $rail_limit_amps A, on a leaves job"]
    foreach {report rows} {
        utilisation {Slice LUTs|Slice Registers|Block RAM Tile|DSPs}
        power {Total On-Chip Power|Dynamic|Device Static}
    } {
        set table [read_text $work/$report.txt]
        foreach {row title} [regexp -all -inline -line "^\\| ($rows).*" $table] {
            if {[incr seen($title)] == 1} {lappend lines $row}
        }
    }
    return [join $lines "\n"]\n
}

proc build {settings} {
    dict with settings {}
    file delete -force $work
    file mkdir $work
    cd $work
    run_program $work/dtc.log dtc -I dts -O dtb -o $design.dtbo $root/overlays/common/bridge.dtso

    create_project overlay $work -part $part
    create_block_design $settings
    place_and_route $settings
    require_timing $settings
    require_power $settings

    file copy $work/overlay.runs/impl_1/overlay_wrapper.bit $work/$design.bit
    set handoff [read_text $work/overlay.gen/sources_1/bd/overlay/hw_handoff/overlay.hwh]
    write_text $work/$design.hwh [with_board_divisors $handoff $settings]
    write_text $work/$design.txt [summary $settings]

    # Only now, so that a failed build leaves the last good overlay as it was.
    foreach suffix {bit hwh dtbo txt} {file rename -force $work/$design.$suffix $out}
    puts "[read_text $out/$design.txt]Built $out/$design.bit, .hwh and .dtbo"
}

if {[catch {build [read_settings [file dirname [file dirname $here]] $argv]} problem]} {
    puts stderr "No overlay was built: $problem"
    exit 1
}
