# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root, $drivers and $short.
# A selection on arm64 PoCL under Debian's kernel with pages of 16 KiB, in a machine that qemu emulates.
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"

cross_build arm64 true
need_packages qemu-system-arm cpio xz-utils
scripts/chroot make linux-arm64-16k --suite trixie --arch arm64 --extract linux-image-arm64-16k busybox-static

selection=("${short_selection[@]}")
$short || selection=(--filter 'map.*' --filter 'host_ptr.*' --filter 'neighbours.*' --filter 'transfer.*'
  --filter 'svm.*' --filter 'staging.same_host_*' --filter 'staging.scattered_changes.*' --filter '*ends_at_a_page*'
  --filter 'explore.two_reads.*' --filter 'errors.behind_failed_event.buffer.map.*' --exclude '*.past_32mib')

guest=$build/16k
rm -rf "$guest"
mkdir -p "$guest"/initrd/{bin,system} "$drivers/debian-arm64.kernels" "$drivers"/debian-arm64/{proc,sys}
cp "$drivers/linux-arm64-16k/usr/bin/busybox" "$guest/initrd/bin"
cp "$svmcheck" baselines/arm64-pocl-3.1.txt "$guest"
for module in netfs 9pnet 9pnet_virtio 9p; do
  xz --decompress --stdout "$(find "$drivers/linux-arm64-16k" -name "$module.ko.xz")" >"$guest/initrd/$module.ko"
done
cat >"$guest/initrd/init" <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in netfs 9pnet 9pnet_virtio 9p; do insmod /\$module.ko; done
share() { mkdir -p \$2; mount -t 9p -o trans=virtio,msize=512000,cache=loose \$1 \$2; }
share system /system
mount -t proc proc /system/proc
mount -t sysfs sys /system/sys
mount -t devtmpfs dev /system/dev
mount -t tmpfs tmp /system/tmp
share guest /system/tmp/guest
share kernels /system/tmp/kernels
grep -m 1 KernelPageSize /system/proc/self/smaps | tee /system/tmp/guest/page-size
PATH=/usr/bin POCL_CACHE_DIR=/tmp/kernels /bin/chroot /system /tmp/guest/svmcheck run --out /tmp/guest/results \\
  --baseline /tmp/guest/arm64-pocl-3.1.txt ${selection[*]@Q} 2>&1 | cat
sync
poweroff -f
END
chmod +x "$guest/initrd/init"
(cd "$guest/initrd" && find . | cpio --quiet --create --format newc) >"$guest/initrd.cpio"

share() { echo "local,mount_tag=$1,path=${2//,/,,},security_model=none"; }
qemu-system-aarch64 -M virt -cpu neoverse-n1 -smp 2 -m 3G -nographic -nic none -no-reboot \
  -kernel "$drivers"/linux-arm64-16k/boot/vmlinuz-* -initrd "$guest/initrd.cpio" -append 'quiet panic=-1' \
  -virtfs "$(share system "$drivers/debian-arm64"),readonly=on" -virtfs "$(share guest "$guest")" \
  -virtfs "$(share kernels "$drivers/debian-arm64.kernels")" </dev/null

# The machine has no exit code to give, so the verdict is taken again from what it left.
grep --quiet ' 16 kB$' "$guest/page-size"
cross_run arm64 compare baselines/arm64-pocl-3.1.txt "$guest/results" >/dev/null
