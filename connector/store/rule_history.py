"""The history of the reading rule's settings. A change starts when it is seen, and rewrites no past."""

from sqlalchemy import Connection, delete, select

from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.dirty_days import mark_all_dirty
from lector.connector.store.schema.times import rules
from lector.scoring.reading.events import DAY
from lector.scoring.reading.rule import Rule


def rule_history(db: Connection) -> list[tuple[int, Rule]]:
    """Return each rule with its start, oldest first. There is always at least one."""
    rows = db.execute(select(rules).order_by(rules.c.start_us))
    return [(start, Rule.model_validate_json(rule)) for start, rule in rows] or [(0, Rule())]


def save_rule(store: Store, rule: Rule) -> bool:
    """Make this the rule from now on. Returns True if it replaces another."""
    with store.write(exclusive=True) as db:
        latest = db.scalar(select(rules.c.rule).order_by(rules.c.start_us.desc()).limit(1))
        if latest is not None and Rule.model_validate_json(latest) == rule:
            return False
        upsert(db, rules, start_us=now_us(db), rule=rule.model_dump_json())
        mark_all_dirty(db, from_day=now_us(db) // DAY - 1)
        return latest is not None


def apply_rule_to_past(db: Connection) -> None:
    history = rule_history(db)
    if len(history) > 1:
        db.execute(delete(rules).where(rules.c.start_us < history[-1][0]))
        mark_all_dirty(db)
