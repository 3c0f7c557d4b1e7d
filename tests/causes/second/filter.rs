// A recursive filter runs over one channel at a time. The fix runs four together.
// cause: latency
// where: filter
// build: rustc -g -O $INPUT -o prog
// fixed: rustc -g -O --cfg fixed $INPUT -o prog
// run: ./prog
const TOGETHER: usize = if cfg!(fixed) { 4 } else { 1 };

#[inline(never)]
fn filter(signal: &[f64], states: &mut [f64; TOGETHER]) {
    for sample in signal {
        for state in states.iter_mut() {
            *state = (*state * 0.9 + sample) * 0.99; /* here */
        }
    }
}

fn main() {
    let signal: Vec<f64> = (0..2000).map(|i| i as f64).collect();
    let mut states = [1.0; TOGETHER];
    for _ in 0..200000 / TOGETHER {
        filter(&signal, &mut states);
    }
    println!("{:?}", states);
}
