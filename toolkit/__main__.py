from querist.cli import main

main()
