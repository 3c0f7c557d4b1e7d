// A checksum is worked out bit by bit. The fix uses a table.
// cause: integer
// where: checksum
// build: rustc -g -O $INPUT -o prog
// fixed: rustc -g -O --cfg fixed $INPUT -o prog
// run: ./prog
fn by_bits(mut crc: u32) -> u32 {
    for _ in 0..8 {
        crc = (crc >> 1) ^ (0xedb88320 & (crc & 1).wrapping_neg());
    }
    crc
}

#[inline(never)]
fn checksum(bytes: &[u8], table: &[u32], mut crc: u32) -> u32 {
    for &byte in bytes {
        crc ^= byte as u32;
        crc = if cfg!(fixed) { table[crc as usize & 255] ^ (crc >> 8) } else { by_bits(crc) }; /* here */
    }
    crc
}

fn main() {
    let table: Vec<u32> = (0..256).map(by_bits).collect();
    let bytes: Vec<u8> = (0..20000).map(|i| i as u8).collect();
    println!("{}", (0..10000).fold(0, |crc, _| checksum(&bytes, &table, crc)));
}
