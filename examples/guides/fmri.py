"""Simulate a small fMRI study for docs/guide-fmri.md. Regions of a system are coupled less tightly in the patients."""

from pathlib import Path

import numpy as np

REGIONS, SYSTEMS, VOLUMES = 48, 4, 200


def main() -> None:
    rng = np.random.default_rng(1)
    system = np.arange(REGIONS) % SYSTEMS
    header = "\t".join(f"region{i + 1}" for i in range(REGIONS))
    Path("bold").mkdir(exist_ok=True)
    participants, scans = ["participant_id\tgroup\tsite"], ["scan\tsubject\tsession"]
    for number in range(24):
        subject, group, site = f"sub-{number + 1:02}", ("control", "patient")[number % 2], "AB"[number // 12]
        participants.append(f"{subject}\t{group}\t{site}")
        coupling = rng.normal(0.9 - 0.15 * (group == "patient") + 0.1 * (site == "B"), 0.1)
        for session in (1, 2):
            signal = coupling * rng.normal(size=(VOLUMES, SYSTEMS))[:, system] + rng.normal(size=(VOLUMES, REGIONS))
            scan = f"{subject}_ses-{session}"
            np.savetxt(f"bold/{scan}_timeseries.tsv", 1000 + signal, "%.3f", "\t", header=header, comments="")
            scans.append(f"{scan}\t{subject}\t{session}")
    Path("participants.tsv").write_text("\n".join(participants) + "\n")
    Path("scans.tsv").write_text("\n".join(scans) + "\n")


if __name__ == "__main__":
    main()
