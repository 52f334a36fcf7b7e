//! The GPU path against the CPU's. Mesa's software Vulkan will do for an adapter.

use crate::common::{EXAMPLE, extract_with, slots};

fn agrees_with_the_cpu(precision: &str, tolerance: f32) {
    let cpu = extract_with("--device cpu --precision f32 --min-score 0", EXAMPLE).triples();
    // A small batch, because a software renderer pays for every padded row.
    let flags = format!("--device gpu --precision {precision} --min-score 0 --batch-size 256");
    let gpu = extract_with(&flags, EXAMPLE).triples();
    for (found, wanted) in [(&gpu, &cpu), (&cpu, &gpu)] {
        let likely: Vec<_> = wanted.iter().filter(|triple| triple.score > 0.3).collect();
        assert!(likely.len() > 8);
        for triple in likely {
            let twin = found.iter().find(|other| other.sentence == triple.sentence && slots(other) == slots(triple));
            assert!(twin.is_some_and(|twin| (twin.score - triple.score).abs() <= tolerance), "{triple:?}: {twin:?}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn f32_agrees_with_the_cpu() {
    agrees_with_the_cpu("f32", 0.002);
}

#[test]
#[ignore = "needs a graphics adapter with f16"]
fn f16_agrees_with_the_cpu() {
    agrees_with_the_cpu("f16", 0.03);
}
