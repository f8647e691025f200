// Source that holds every kind of place for a probe or a wrong version, in the languages that have a compiler.

export const JAVA = `package shop;
import java.time.LocalDate;
import java.util.*;
public class Desk {
  public static class Refused extends Exception { public Refused(String text) { super(text); } }
  public static class Late extends Refused { public Late(int days) { super("late by " + days); } }
  public record Receipt(String name, long cents, boolean paid) {}
  private final String name;
  private final int most;
  private int grace = 3;
  private final List<String> loans = new ArrayList<>();
  public Desk(String name) { this(name, 5); }
  public Desk(String name, int most) {
    this.name = name;
    this.most = most;
  }
  public Receipt giveBack(LocalDate due, LocalDate today, int days, Object note) throws Late {
    if (today.isAfter(due) && days > grace) throw new Late(days);
    if (note instanceof String text && !text.isEmpty()) loans.add(text);
    for (String loan : List.copyOf(loans)) if (loan.isEmpty() || loans.size() >= most) loans.remove(loan);
    switch (days) {
      case 0 -> loans.clear();
      default -> { grace++; }
    }
    long cents = switch (days) {
      case 1 -> Math.min(days * 20, most);
      case 2 -> throw new IllegalArgumentException("two");
      default -> 0;
    };
    return new Receipt(name, cents, true);
  }
  public List<String> sorted() {
    return loans.stream().sorted(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder())).toList();
  }
}
`;

export const GO = `package shop

import (
	"errors"
	"fmt"
	"sort"
	"time"
)

const defaultSize = 20

var ErrLate = errors.New("late")

type LimitError struct{ Most int }

func (e *LimitError) Error() string { return "too many" }

type Desk struct {
	Size  int
	Wait  time.Duration
	Loans []string
}

func NewDesk(size int) *Desk {
	if size == 0 {
		size = defaultSize
	}
	loans := []string{"a"}
	return &Desk{Size: size, Wait: 5 * time.Second, Loans: loans}
}

func (d *Desk) save() error { return nil }

func (d *Desk) Lend(title string, due, now time.Time) (map[string]int, error) {
	if now.After(due) && title != "" {
		return nil, fmt.Errorf("lend %s: %w", title, ErrLate)
	}
	if len(d.Loans) >= d.Size {
		return nil, &LimitError{Most: d.Size}
	}
	if err := d.save(); err != nil {
		return nil, err
	}
	err := d.save()
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, loan := range d.Loans {
		counts[loan] += len(loan)
		switch loan {
		case "a", "b":
			d.Size--
		}
	}
	sort.Slice(d.Loans, func(i, j int) bool {
		if len(d.Loans[i]) != len(d.Loans[j]) {
			return len(d.Loans[i]) > len(d.Loans[j])
		}
		return d.Loans[i] < d.Loans[j]
	})
	return counts, nil
}
`;

export const RUST = `use std::collections::HashMap;

pub enum DeskError {
    Late(u32),
    Full { most: usize },
    Unknown(String),
}

#[derive(Clone, Copy)]
pub enum State {
    Open,
    Shut,
}

pub struct Desk {
    pub size: usize,
    pub name: String,
    pub state: State,
    pub loans: Vec<(String, u32)>,
}

const DEFAULT_DAYS: u32 = 21;

impl Desk {
    pub fn new() -> Self {
        Desk { size: 5, name: "front".to_string(), state: State::Open, loans: Vec::new() }
    }

    pub fn lend(&mut self, title: &str, days: Option<u32>) -> Result<HashMap<String, u32>, DeskError> {
        let days = days.unwrap_or(DEFAULT_DAYS).clamp(1, 90);
        if !(1..=60).contains(&days) {
            return Err(DeskError::Late(days));
        }
        if self.loans.len() >= self.size || title.is_empty() {
            return Err(DeskError::Full { most: self.size });
        }
        self.loans.first().ok_or_else(|| DeskError::Unknown(title.to_string()))?;
        match days {
            7 | 14 => self.loans.push((title.to_string(), days)),
            _ => self.size += 1,
        }
        self.loans.sort_by_key(|loan| (loan.1, loan.0.clone()));
        let mut totals = HashMap::new();
        for (title, days) in self.loans.iter() {
            *totals.entry(title.to_lowercase()).or_insert(0) += days;
        }
        Ok(totals)
    }
}
`;
