# Usage: vitis_hls -f hw/hls/build.tcl
# The settings are environment variables, which docs/reference/builds.md lists.
source [file dirname [info script]]/check.tcl

proc setting {name default} {
    if {[info exists ::env(MERKLINK_$name)] && $::env(MERKLINK_$name) ne ""} {
        return $::env(MERKLINK_$name)
    }
    return $default
}

proc require_one_of {name value choices} {
    if {$value ni $choices} {
        error "MERKLINK_$name cannot be \"$value\"; choose from [join $choices {, }]"
    }
}

proc build {sources} {
    set design [setting DESIGN sha256]
    set steps [setting STEPS {csim csynth export}]
    set clock_mhz [setting CLOCK_MHZ 100]
    set rounds [setting ROUNDS ""]
    set max_ii [setting MAX_II 1]
    set project [file normalize [setting BUILD_DIR build/hls/$design]]

    set divisors {sha256 {64 32 16 8 4 2 1} shake256 {24 12 8 6 4 3 2 1}}
    require_one_of DESIGN $design [dict keys $divisors]
    foreach step $steps {
        require_one_of STEPS $step {csim csynth cosim export}
    }
    if {![string is double $clock_mhz] || $clock_mhz <= 0} {
        error "MERKLINK_CLOCK_MHZ cannot be \"$clock_mhz\"; give a number, such as 100"
    }
    if {![regexp {^[1-9]\d*$} $max_ii]} {
        error "MERKLINK_MAX_II cannot be \"$max_ii\"; give a whole number, such as 2"
    }

    set flags -std=c++14
    if {$design eq "shake256"} {
        append flags " -DMERKLINK_SHAKE"
    }
    if {$rounds ne ""} {
        require_one_of ROUNDS $rounds [dict get $divisors $design]
        append flags " -DMERKLINK_ROUNDS=$rounds"
    }
    set device [file normalize $sources/../../device]
    set includes "-I$device/include -I$device/src"

    # A project is given by its name, in the current folder.
    file mkdir [file dirname $project]
    cd [file dirname $project]
    open_project -reset [file tail $project]
    set_top merklink_engine
    add_files $sources/merklink_engine.cpp -cflags $flags
    add_files -tb $sources/test_bench.cpp -cflags "$flags $includes"
    foreach file [lsort [glob -directory $device/src hash/*.c hss/*.c]] {
        add_files -tb $file -cflags "-std=c11 $includes"
    }

    open_solution -reset solution -flow_target vivado
    set_part xc7z020clg400-1
    create_clock -period [format %.3f [expr {1000.0 / $clock_mhz}]]
    # BUFFER is one register, and a Zynq-7000 has 32 address bits.
    config_interface -m_axi_addr64=false

    if {"csim" in $steps} {
        csim_design -O
    }
    if {"csynth" in $steps || "cosim" in $steps || "export" in $steps} {
        csynth_design
        check_registers $project/solution
        check_ii $project/solution $max_ii
    }
    if {"cosim" in $steps} {
        cosim_design -rtl verilog -argv brief
    }
    if {"export" in $steps} {
        export_design -format ip_catalog -vendor merklink -library hls -ipname merklink_engine \
            -version 1.0
    }
}

# Left to itself, an error could leave the tool at its prompt.
if {[catch {build [file dirname [file normalize [info script]]]} message]} {
    puts stderr $message
    exit 1
}
exit 0
