// Rust is built without -O.
// cause: unoptimised
// where: diffuse
// build: rustc -g $INPUT -o prog
// fixed: rustc -g -O $INPUT -o prog
// run: ./prog
#[inline(never)]
fn diffuse(to: &mut [f64], from: &[f64]) {
    for i in 1..from.len() - 1 {
        to[i] = 0.5 * (from[i - 1] + from[i + 1]); /* here */
    }
}

fn main() {
    let (mut a, mut b) = (vec![1.0; 1000], vec![2.0; 1000]);
    for _ in 0..100000 {
        diffuse(&mut a, &b);
        diffuse(&mut b, &a);
    }
    println!("{}", a[5]);
}
