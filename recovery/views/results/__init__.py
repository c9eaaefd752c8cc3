"""The values that operations return and views show. They read no store."""
