# U-Boot's script: boots the first slot of BOOT_ORDER that has attempts left. RAUC keeps these variables.
#
# A slot with 9 attempts is good, and is never counted down: power cuts must not bring back an old release.
# Any other is on trial, and loses an attempt with each boot.

# The boards' own addresses leave too little room for Debian's kernel.
setexpr state ${kernel_addr_r} + 3f00000
setexpr kernel ${kernel_addr_r} + 4000000
setexpr ramdisk ${kernel_addr_r} + 9000000

# The state is one sector with a checksum. Linux writes only sector 0x400, and 0x600 stands in if the power
# fails in that write.
setenv variables BOOT_ORDER BOOT_A_LEFT BOOT_B_LEFT
setenv read_state '${devtype} read ${state} ${sector} 1 && env import -c ${state} 0x200 ${variables}'
setenv write_state 'env export -c -s 0x200 ${state} ${variables} && ${devtype} write ${state} 600 1 && ${devtype} write ${state} 400 1'

${devtype} dev ${devnum}
setenv sector 400
if run read_state; then true; else
    setenv sector 600
    if run read_state; then true; else
        setenv BOOT_ORDER A B
        setenv BOOT_A_LEFT 9
        setenv BOOT_B_LEFT 9
    fi
    run write_state
fi

for slot in ${BOOT_ORDER}; do
    if test ${slot} = A; then
        setenv partition 2
        setenv left ${BOOT_A_LEFT}
    else
        setenv partition 3
        setenv left ${BOOT_B_LEFT}
    fi
    if test ${left} != 0 && test ${left} != 9; then
        setexpr BOOT_${slot}_LEFT ${left} - 1
        # A trial that cannot be counted would never end.
        run write_state || setenv left 0
    fi
    if test ${left} != 0; then
        echo Handgate: booting slot ${slot}
        setenv bootargs rauc.slot=${slot} @KERNEL_ARGUMENTS@
        if load ${devtype} ${devnum}:${partition} ${kernel} /boot/Image; then
            if load ${devtype} ${devnum}:${partition} ${ramdisk} /boot/initramfs; then
                booti ${kernel} ${ramdisk}:${filesize} ${fdt_addr}
            fi
        fi
    fi
done

# Returning would leave U-Boot to look elsewhere.
echo Handgate: no slot can boot
sleep 10
reset
